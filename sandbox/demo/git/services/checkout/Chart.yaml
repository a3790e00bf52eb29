apiVersion: v2
name: checkout
version: 1.2.0
