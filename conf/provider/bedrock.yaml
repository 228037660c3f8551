# Needs the bedrock extra. Name each model as Bedrock does: model=global.anthropic.claude-sonnet-5-5
kind: bedrock
region: ${oc.env:AWS_REGION,null}
