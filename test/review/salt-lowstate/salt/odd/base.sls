svc:
  service.running:
    - name: nginx
