kinds:
  Certificate: certificates
  Issuer: issuers
