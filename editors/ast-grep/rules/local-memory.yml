id: local-memory
language: ptx
severity: warning
message: This instruction uses local memory.
rule:
  kind: instruction
  has:
    kind: state_space
    regex: ^\.local$
