image:
  repository: example/checkout
  tag: latest
currency: EUR
logLevel: info
smokeTest: false
database:
  host: orders.example.com
  password: ""
payments:
  apiKey: demo-key-from-git
  merchant: example-shop
