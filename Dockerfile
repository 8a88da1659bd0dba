FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp && npm install --global --prefix /opt/ebbcache /tmp/ebbcache-*.tgz

FROM node:22-bookworm-slim
COPY --from=build /opt/ebbcache /opt/ebbcache
RUN install --directory --owner=node --group=node --mode=700 /data
ENV PATH=/opt/ebbcache/bin:$PATH EBB_HOST=0.0.0.0 EBB_PORT=4000 EBB_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.EBB_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["ebbcache"]
CMD ["serve"]
