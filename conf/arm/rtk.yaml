# rtk rewrites shell commands to versions that print less. Put its Linux binary at tools/rtk.
interventions:
  - kind: wrapper
    files: ${oc.select:vars.rtk,tools/rtk}
    command: $KIT/rtk rewrite
    rewrites: [0, 3]
    declines: [1, 2]
