ARG NODE_IMAGE=node:22-bookworm-slim

# The same builds of Helm and Kustomize that the tests render with.
FROM mambaorg/micromamba:2 AS programs
RUN micromamba create --yes --prefix /tmp/programs --override-channels --channel conda-forge \
    kubernetes-helm=4.2.0 kustomize=5.8.1

FROM ${NODE_IMAGE} AS package
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds the project first.
RUN mkdir /package && npm pack --pack-destination /package

FROM ${NODE_IMAGE}
COPY --from=programs /tmp/programs/bin/helm /tmp/programs/bin/kustomize /usr/local/bin/
RUN --mount=from=package,source=/package,target=/package \
    npm install --global --ignore-scripts /package/*.tgz && npm cache clean --force
ENV NODE_ENV=production
USER 1000:1000
ENTRYPOINT ["holdfast"]
