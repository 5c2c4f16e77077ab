format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/method
  - caption: Racks and reliability
    chapters:
      - file: book/racks
      - file: book/mtbi
      - file: book/checkpoints
      - file: book/recovery
      - file: book/spares
      - file: book/upkeep
      - file: book/fault-logs
  - caption: Compute
    chapters:
      - file: book/compute
      - file: book/step-time
      - file: book/ariel
      - file: book/generations
  - caption: The network
    chapters:
      - file: book/fabric
      - file: book/optics
      - file: book/backbone
      - file: book/long-haul
      - file: book/distance
  - caption: Power and cooling
    chapters:
      - file: book/power
      - file: book/dimmer
      - file: book/storage
      - file: book/cooling
  - caption: The whole machine
    chapters:
      - file: book/million
      - file: book/calculator
  - caption: Reference
    chapters:
      - file: book/ledger
      - file: book/assumptions
      - file: book/laws
      - file: book/symbols
      - file: book/bibliography
  - caption: Using the library
    chapters:
      - file: book/tutorial
      - file: docs/commands
      - file: docs/planning
      - file: docs/claims
      - file: docs/fault-logs
      - file: docs/training
      - file: docs/models
      - file: docs/power-traces
      - file: docs/python
      - file: docs/api
      - file: docs/benchmarks
      - file: docs/publishing
      - file: docs/contributing
