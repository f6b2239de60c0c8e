def axe_findings(page, node_modules):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=node_modules / "axe-core/axe.min.js")
    violations = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((results) => results.violations)")
    return [(found["id"], node["html"]) for found in violations for node in found["nodes"]]
