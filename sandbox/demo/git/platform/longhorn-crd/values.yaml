kinds:
  Volume: volumes
  Setting: settings
