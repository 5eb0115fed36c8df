database:
  port: 5432
  max_connections: {{ grains.num_cpus * 50 }}
