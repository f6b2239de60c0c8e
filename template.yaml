Resources: {}
