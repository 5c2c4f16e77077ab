format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/method
  - caption: Five models
    chapters:
      - file: book/racks
      - file: book/mtbi
      - file: book/compute
      - file: book/power
      - file: book/optics
  - caption: Reliability in depth
    chapters:
      - file: book/checkpoints
      - file: book/recovery
      - file: book/spares
      - file: book/upkeep
      - file: book/fault-logs
  - caption: From peak FLOPS to training time
    chapters:
      - file: book/step-time
      - file: book/ariel
      - file: book/generations
      - file: book/distance
  - caption: The physical plant
    chapters:
      - file: book/fabric
      - file: book/backbone
      - file: book/long-haul
      - file: book/dimmer
      - file: book/storage
      - file: book/cooling
  - caption: Putting it together
    chapters:
      - file: book/million
      - file: book/tutorial
  - caption: Reference
    chapters:
      - file: book/ledger
      - file: book/symbols
      - file: book/bibliography
  - caption: Using the library
    chapters:
      - file: docs/commands
      - file: docs/python
      - file: docs/planning
      - file: docs/claims
      - file: docs/fault-logs
      - file: docs/training
      - file: docs/power-traces
      - file: docs/benchmarks
      - file: docs/contributing
