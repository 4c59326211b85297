# Drivers for the processor, which scripts/setup --tests installs where it cannot use apt.
name: ulpscope-drivers
channels: [conda-forge, nodefaults]
dependencies:
  - pocl-cpu
  - mesa-lavapipe
