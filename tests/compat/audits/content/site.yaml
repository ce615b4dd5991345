title: Frozen audits
