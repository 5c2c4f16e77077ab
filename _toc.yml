format: jb-book
root: book/index
parts:
  - chapters:
      - file: book/calculator
  - caption: The machine
    chapters:
      - file: book/tour
      - file: book/training
  - caption: Reliability
    chapters:
      - file: book/racks
      - file: book/mtbi
      - file: book/goodput
  - caption: Compute
    chapters:
      - file: book/compute
      - file: book/step-time
  - caption: Network
    chapters:
      - file: book/fabric
      - file: book/optics
      - file: book/backbone
  - caption: Power
    chapters:
      - file: book/power
      - file: book/dimmer
      - file: book/cooling
  - caption: The whole
    chapters:
      - file: book/peers
      - file: book/million
  - caption: Reference
    chapters:
      - file: book/method
      - file: book/ledger
      - file: book/assumptions
      - file: book/glossary
      - file: book/laws
      - file: book/bibliography
      - file: docs/index
        sections:
          - file: docs/installing
          - file: book/tutorial
          - file: docs/commands
          - file: docs/planning
          - file: docs/tables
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
          - file: CHANGELOG
