base:
  '*': [odd]
