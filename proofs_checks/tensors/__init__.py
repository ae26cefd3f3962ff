from verify.harness import collect

CLAIMS = collect()
