# Keep this in another project, so that a merge request cannot change it. It is explained in Holdfast's guide
# "Check a pull request". It replaces the project's own pipeline. Do not include the project's .gitlab-ci.yml here: a merge
# request could then add a job that reads both tokens.
#   Variables:        HOLDFAST_URL, HOLDFAST_PACKAGE (the URL of your holdfast tarball), FLEET_VERSION (such as v0.16.1)
#   Masked variables: HOLDFAST_TOKEN, with the environment scope holdfast-review
#                     COMMENT_TOKEN, with the environment scope holdfast-comment

holdfast-review:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  environment: { name: holdfast-review, action: verify }
  interruptible: true
  timeout: 20m
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
  # Add nothing that runs a file of the checkout. npm runs outside it, so that it reads no .npmrc there.
  before_script:
    # A file of this name in the merge request would pass for the comment.
    - rm -rf "holdfast-$CI_PIPELINE_ID.md"
    - (cd /tmp && npm install --global "${HOLDFAST_PACKAGE:?}")
    - curl -fsSL -o /usr/local/bin/fleet "https://github.com/rancher/fleet/releases/download/${FLEET_VERSION:?}/fleet-linux-amd64"
    - chmod +x /usr/local/bin/fleet
  script:
    - |
      git fetch --quiet origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      git -c user.name=Holdfast -c user.email=holdfast@example.invalid merge --quiet --no-edit FETCH_HEAD
    - |
      status=0
      comment=$(holdfast review --server "$HOLDFAST_URL" --markdown) || status=$?
      printf '%s\n' "$comment" > "holdfast-$CI_PIPELINE_ID.md"
      exit "$status"
  artifacts:
    when: always
    paths: ["holdfast-$CI_PIPELINE_ID.md"]
    expire_in: 1 day

# Only this job may write to the merge request, and it never sees the checkout.
holdfast-comment:
  image: alpine:3
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  needs: [holdfast-review]
  environment: { name: holdfast-comment, action: verify }
  resource_group: holdfast-$CI_MERGE_REQUEST_IID
  interruptible: true
  variables:
    GIT_STRATEGY: none
  before_script:
    - apk add --quiet curl jq
  script:
    - |
      marker='<!-- holdfast-comment -->'
      file="holdfast-$CI_PIPELINE_ID.md"
      # GitLab would run a line that starts with a slash as a quick action. Holdfast writes none.
      if ! grep -qsF "$marker" "$file" || grep -q '^/' "$file"; then
        printf '%s\n\n' '## What merging this does is unknown' "The review did not finish. Its job's log says why." "$marker" > "$file"
      fi
      api() {
        method=$1 path=$2
        shift 2
        curl -fsS -X "$method" "$CI_API_V4_URL/$path" -H "PRIVATE-TOKEN: $COMMENT_TOKEN" -H 'Content-Type: application/json' "$@"
      }
      request="projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID"
      api GET "$request" > request.json
      if [ "$(jq -r .sha request.json)" != "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" ]; then
        echo "The merge request has a newer commit, whose pipeline writes the comment."
        exit 0
      fi
      # Anyone can put the marker into a comment, so the author must match too.
      api GET user > user.json
      own='first(.[] | select(.author.id == $me and (.body | contains($marker))) | .id)'
      page=1
      while true; do
        api GET "$request/notes?sort=asc&per_page=100&page=$page" > page.json
        id=$(jq -r --arg marker "$marker" --argjson me "$(jq .id user.json)" "$own" page.json)
        if [ -n "$id" ] || [ "$(jq length page.json)" -lt 100 ]; then break; fi
        page=$((page + 1))
      done
      jq -Rs '{body: .}' "$file" > body.json
      if [ -n "$id" ]; then
        api PUT "$request/notes/$id" --data-binary @body.json > /dev/null
      else
        api POST "$request/notes" --data-binary @body.json > /dev/null
      fi
