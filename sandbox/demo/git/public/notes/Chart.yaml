apiVersion: v2
name: notes
version: 1.4.0
