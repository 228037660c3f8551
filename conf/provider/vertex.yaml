# Needs the vertex extra. Any region but global costs 10% more.
kind: vertex
region: ${oc.env:CLOUD_ML_REGION,global}
project: ${oc.env:ANTHROPIC_VERTEX_PROJECT_ID,null}
