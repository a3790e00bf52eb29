kinds: [Certificate, Issuer]
