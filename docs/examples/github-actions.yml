# Save this as .github/workflows/holdfast.yml. It is explained in Holdfast's guide "Check a pull request".
#   Variables: HOLDFAST_URL, HOLDFAST_PACKAGE (the URL of your holdfast tarball), FLEET_VERSION (such as v0.16.1)
#   Secret:    HOLDFAST_TOKEN
name: Holdfast

# This event runs the workflow of your own branch, so a pull request cannot change it, and forks get a comment too.
# It has your secrets: add no step that runs anything from the checkout.
on:
  pull_request_target:
    # A pull request that is given another base counts as edited.
    types: [opened, reopened, synchronize, edited]

permissions: {}

# Otherwise a slow review of an old commit could replace the comment on a newer one.
concurrency:
  group: holdfast-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      # An earlier run's comment, on the runner or among the artifacts, must not pass for this one's.
      - run: rm -rf checkout fleet comment.md && touch comment.md

      - name: Install holdfast and fleet
        env:
          HOLDFAST_PACKAGE: ${{ vars.HOLDFAST_PACKAGE }}
          FLEET_VERSION: ${{ vars.FLEET_VERSION }}
        run: |
          npm install --global "${HOLDFAST_PACKAGE:?}"
          curl -fsSL -o fleet "https://github.com/rancher/fleet/releases/download/${FLEET_VERSION:?}/fleet-linux-amd64"
          chmod +x fleet

      - name: Merge the pull request on trial
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        run: |
          git init --quiet checkout
          cd checkout
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          # The token is in no file that a later step could read.
          header="Authorization: Basic $(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')"
          git -c http.extraHeader="$header" fetch --quiet origin "refs/heads/$GITHUB_BASE_REF:refs/remotes/origin/base" "$HEAD_SHA"
          git checkout --quiet --detach origin/base
          git -c user.name=Holdfast -c user.email=holdfast@example.invalid merge --quiet --no-edit "$HEAD_SHA"

      - name: Review
        env:
          HOLDFAST_URL: ${{ vars.HOLDFAST_URL }}
          HOLDFAST_TOKEN: ${{ secrets.HOLDFAST_TOKEN }}
        run: holdfast review checkout --server "$HOLDFAST_URL" --fleet ./fleet --markdown > comment.md

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: holdfast-comment
          path: comment.md
          overwrite: true
          retention-days: 1

  # Only this job may write to the pull request, and it never sees the checkout.
  comment:
    needs: review
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - run: rm -f comment.md

      - uses: actions/download-artifact@v4
        continue-on-error: true
        with:
          name: holdfast-comment

      - name: Post or update the comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          marker='<!-- holdfast-comment -->'
          if ! grep -qsF "$marker" comment.md; then
            printf '%s\n\n' '## What merging this does is unknown' "The review did not finish. Its job's log says why." "$marker" > comment.md
          fi
          api() {
            curl -fsS -X "$1" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$2" "${@:3}" \
              -H "Authorization: Bearer $GH_TOKEN" -H 'Content-Type: application/json'
          }
          # Anyone can put the marker into a comment, so the author must match too.
          own='first(.[] | select(.user.login == "github-actions[bot]" and (.body | contains($marker))) | .id)'
          id=''
          for ((page = 1; ; page++)); do
            api GET "$NUMBER/comments?per_page=100&page=$page" > page.json
            id=$(jq -r --arg marker "$marker" "$own" page.json)
            if [ -n "$id" ] || [ "$(jq length page.json)" -lt 100 ]; then break; fi
          done
          jq -Rs '{body: .}' comment.md > body.json
          if [ -n "$id" ]; then
            api PATCH "comments/$id" --data-binary @body.json > /dev/null
          else
            api POST "$NUMBER/comments" --data-binary @body.json > /dev/null
          fi
