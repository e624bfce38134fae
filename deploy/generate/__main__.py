from deploy.generate.files import DEPLOY, generated

for name, text in generated().items():
    path = DEPLOY / name
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")
        print(f"Wrote deploy/{name}")
