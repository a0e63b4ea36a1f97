# Copy this file to .github/workflows/ in your fork, and under Settings, Pages, choose GitHub Actions.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Install, with torch's CPU build
        run: |
          pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep ^torch== requirements.txt)"
          pip install -r requirements.txt .
      # With the last site in place, only what has changed is recorded again.
      - uses: actions/cache@v4
        with:
          path: site
          key: site-${{ github.sha }}
          restore-keys: site-
      - run: gnnlab publish site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
