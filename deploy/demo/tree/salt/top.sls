base:
  '*':
    - common
  'roles:database':
    - match: grain
    - database
