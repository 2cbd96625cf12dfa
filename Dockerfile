FROM node:26-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --ignore-scripts && npm install --prefix /app --ignore-scripts ./cachescope-*.tgz

FROM node:26-slim
COPY --from=build /app /app
RUN install -d -o node /data
USER 1000
VOLUME /data
EXPOSE 4379
ENTRYPOINT ["/app/node_modules/.bin/cachescope", "--host", "0.0.0.0", "--data-dir", "/data", "--no-open"]
