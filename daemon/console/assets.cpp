#include "daemon/console/assets.h"

#include <algorithm>
#include <array>
#include <string>

namespace topicconf::daemon {
namespace {

struct Asset {
  std::string_view name;
  std::string_view text;
};

constexpr auto kAssets = std::to_array<Asset>({
#include "console_assets.inc"
});

/// Anyone who can write a znode chooses text that the page shows. With Trusted Types and no policy to make
/// them, the browser refuses to parse any string as markup.
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

std::string media_type(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

}  // namespace

std::optional<Response> console_asset(std::string_view path) {
  constexpr std::string_view kFolder = "/console/";
  if (path != "/" && !path.starts_with(kFolder)) return std::nullopt;
  const std::string_view name = path == "/" ? "index.html" : path.substr(kFolder.size());
  const auto* asset = std::ranges::find(kAssets, name, &Asset::name);
  if (asset == kAssets.end()) return std::nullopt;
  return Response{.content_type = media_type(name),
                  .body = std::string(asset->text),
                  .headers = {{"Content-Security-Policy", std::string(kContentPolicy)},
                              {"Referrer-Policy", "no-referrer"}}};
}

}  // namespace topicconf::daemon
