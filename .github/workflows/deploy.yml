# Builds the default branch and publishes it. Under Settings > Pages, set the source to GitHub Actions.
#
# A site with a `traces_url` is published only once its traces can be read there. Under Settings > Secrets, add:
# - for a Hugging Face dataset, HF_TOKEN;
# - for a bucket, TRACES_BUCKET (s3://BUCKET/FOLDER), AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, with AWS_REGION
#   and AWS_ENDPOINT_URL where its host asks for them.
# For any other host, put your own command into the step "Upload the traces".
name: Deploy

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions: {}

concurrency:
  group: deploy

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      traces_url: ${{ steps.traces.outputs.url }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Proofboard
        run: pip install --quiet --requirement .github/proofboard.txt
      - run: proofboard build
      - uses: actions/upload-pages-artifact@v4
        with:
          path: public
      - name: Look for traces to upload
        id: traces
        run: |
          if [ -d public-traces ]; then
            url=$(sed -n 's/.*<meta name="traces-url" content="\([^"]*\)".*/\1/p' public/boards/*/trace.html | uniq)
            echo "url=$url" >> "$GITHUB_OUTPUT"
          fi
      - if: steps.traces.outputs.url
        uses: actions/upload-artifact@v4
        with:
          name: public-traces
          path: public-traces
          compression-level: 0
          retention-days: 1

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    env:
      TRACES_URL: ${{ needs.build.outputs.traces_url }}
    steps:
      - if: env.TRACES_URL
        uses: actions/download-artifact@v5
        with:
          name: public-traces
          path: public-traces
      - name: Upload the traces
        if: env.TRACES_URL
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          TRACES_BUCKET: ${{ secrets.TRACES_BUCKET }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_REGION: ${{ secrets.AWS_REGION || 'us-east-1' }}
          ENDPOINT: ${{ secrets.AWS_ENDPOINT_URL }}
        run: |
          dataset='^https://(huggingface|hf)\.co/datasets/([^/]+/[^/]+)/resolve/([^/]+)/?(.*)$'
          # Withdrawn traces are deleted. Only a file that is named like one of ours can be.
          ours="??/$(printf '?%.0s' {1..64}).bin"
          if [[ $HF_TOKEN && $TRACES_URL =~ $dataset ]]; then
            pipx run --spec 'huggingface_hub==2.*' hf upload "${BASH_REMATCH[2]}" public-traces \
              "${BASH_REMATCH[4]:-.}" --repo-type dataset --revision "${BASH_REMATCH[3]}" --delete "$ours"
          elif [[ $TRACES_BUCKET ]]; then
            aws s3 sync public-traces "$TRACES_BUCKET" --size-only --delete --exclude '*' --include "$ours" \
              ${ENDPOINT:+--endpoint-url "$ENDPOINT"}
          else
            echo "::error::Nothing was published, since the traces cannot be uploaded to $TRACES_URL." \
              "Add the secrets that are listed at the top of .github/workflows/deploy.yml."
            exit 1
          fi
      - if: env.TRACES_URL
        id: address
        uses: actions/configure-pages@v5
      - name: Read some traces as a browser would
        if: env.TRACES_URL
        env:
          ORIGIN: ${{ steps.address.outputs.origin }}
        run: |
          cd public-traces
          for file in $(printf '%s\n' */*.bin | shuf -n 10); do
            curl --silent --show-error --fail --location --retry 3 --dump-header ../headers \
              --header "Origin: $ORIGIN" "$TRACES_URL/$file" | cmp --silent - "$file" &&
              grep --quiet --ignore-case '^access-control-allow-origin:' ../headers && continue
            echo "::error::Nothing was published, since browsers cannot read $TRACES_URL/$file." \
              "Check that the upload goes there, that anyone may read it, and that it allows $ORIGIN (CORS)."
            exit 1
          done
      - id: pages
        uses: actions/deploy-pages@v4
