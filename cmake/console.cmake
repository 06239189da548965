# Bundles the console's page, and compiles it into skep_gateway.

set(page ${PROJECT_SOURCE_DIR}/gateway/console/page)
file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*.ts ${page}/*.tsx ${page}/*.css ${page}/*.html ${page}/*.svg)

add_custom_command(
  OUTPUT ${page}/node_modules/.package-lock.json
  COMMAND npm ci --omit=dev --prefer-offline --loglevel=error
  DEPENDS ${page}/package-lock.json
  WORKING_DIRECTORY ${page})
add_custom_command(
  OUTPUT ${SKEP_GENERATED}/console_assets.cc
  COMMAND node build.ts ${SKEP_GENERATED}/console_assets.cc
  DEPENDS ${page_sources} ${page}/node_modules/.package-lock.json
  WORKING_DIRECTORY ${page})

add_library(console_assets STATIC ${SKEP_GENERATED}/console_assets.cc)
target_link_libraries(skep_gateway PRIVATE console_assets skep_ingest_protocol)
