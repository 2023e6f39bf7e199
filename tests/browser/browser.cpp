#include "browser/browser.h"

#include <unistd.h>

#include <iostream>
#include <regex>
#include <stdexcept>

#include <fmt/core.h>

#include "support/wait.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

/// chromedriver keeps the connection open, so only the length tells where the body ends.
std::string read_body(const Socket& socket) {
  static const std::regex length(R"(content-length: *(\d+))", std::regex::icase);
  std::string text;
  for (std::string part; !(part = socket.receive(kPatience)).empty();) {
    text += part;
    const std::size_t blank = text.find("\r\n\r\n");
    std::smatch match;
    if (blank != std::string::npos && std::regex_search(text, match, length) &&
        text.size() >= blank + 4 + std::stoul(match[1]))
      return text.substr(blank + 4);
  }
  throw std::runtime_error("chromedriver gave no whole answer: " + text);
}

Words chromium_flags(const TempDir& home) {
  Words flags = {"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
                 "--user-data-dir=" + home / "profile",
                 // It ends when the pipe does, so it cannot outlive a driver that was killed.
                 "--remote-debugging-pipe",
                 // It reaches nothing but loopback.
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-quic", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
  if (geteuid() == 0) flags.emplace_back("--no-sandbox");  // It does not start as root otherwise.
  return flags;
}

}  // namespace

Browser::Browser()
    : driver_({"chromedriver", fmt::format("--port={}", port_.number())},
              {"HOME=" + home_.path(), "TMPDIR=" + home_.path()}) {
  if (!eventually([this] { return !driver_.running() || Socket::connect(port_.number()); }) ||
      !driver_.running())
    throw std::runtime_error("chromedriver did not start; install chromium and chromium-driver: " +
                             driver_.err());
  const json wanted = {{"goog:chromeOptions", {{"args", chromium_flags(home_)}}},
                       {"goog:loggingPrefs", {{"browser", "WARNING"}}}};
  const json session = send("POST", "/session", {{"capabilities", {{"alwaysMatch", wanted}}}});
  session_ = "/session/" + session.at("sessionId").get<std::string>();
}

Browser::~Browser() {
  try {
    send("DELETE", session_, json::object());
  } catch (const std::exception& failure) {
    std::cerr << "the browser did not close: " << failure.what() << "\n";
  }
}

Browser& Browser::shared() {
  static Browser browser;
  return browser;
}

json Browser::send(const std::string& method, const std::string& path, const json& body) const {
  const std::string text = body.dump();
  const Socket socket = Socket::connect(port_.number());
  if (!socket) throw std::runtime_error("chromedriver is gone: " + driver_.err());
  socket.send(fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n\r\n{}", method, path,
                          port_.address(), text.size(), text));
  json value = json::parse(read_body(socket)).at("value");
  if (value.is_object() && value.contains("error"))
    throw std::runtime_error(path + ": " + value.value("message", ""));
  return value;
}

void Browser::open(const std::string& url) const { post("/url", {{"url", url}}); }
void Browser::reload() const { post("/refresh"); }
void Browser::back() const { post("/back"); }

void Browser::emulate(int width, bool dark) const {
  const json screen = {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}};
  const json scheme = {{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
  post("/goog/cdp/execute", {{"cmd", "Emulation.setDeviceMetricsOverride"}, {"params", screen}});
  post("/goog/cdp/execute",
       {{"cmd", "Emulation.setEmulatedMedia"}, {"params", {{"features", json::array({scheme})}}}});
}

void Browser::click(const std::string& selector) const {
  if (!eventually([&] {
        return evaluate("return document.querySelector(arguments[0]) !== null", {selector}) == true;
      }))
    throw std::runtime_error("there is no " + selector);
  const json element = post("/element", {{"using", "css selector"}, {"value", selector}});
  post("/element/" + element.front().get<std::string>() + "/click");
}

void Browser::touch(const std::string& selector, double across) const {
  const json point = evaluate(R"(const element = document.querySelector(arguments[0]);
                                 element.scrollIntoView({block: "center"});
                                 const {left, top, width, height} = element.getBoundingClientRect();
                                 return {x: Math.round(left + width * arguments[1]), y: Math.round(top + height / 2)})",
                              {selector, across});
  const json steps = {{{"type", "pointerMove"}, {"x", point["x"]}, {"y", point["y"]}},
                      {{"type", "pointerDown"}, {"button", 0}},
                      {{"type", "pointerUp"}, {"button", 0}}};
  const json finger = {
      {"type", "pointer"}, {"id", "finger"}, {"parameters", {{"pointerType", "touch"}}}, {"actions", steps}};
  post("/actions", {{"actions", json::array({finger})}});
}

void Browser::press(const std::string& keys) const {
  json actions = json::array();
  for (const json& key : evaluate("return [...arguments[0]]", {keys})) {  // By code point.
    for (const char* type : {"keyDown", "keyUp"}) actions.push_back({{"type", type}, {"value", key}});
  }
  const json keyboard = {{"type", "key"}, {"id", "keyboard"}, {"actions", actions}};
  post("/actions", {{"actions", json::array({keyboard})}});
}

json Browser::evaluate(const std::string& script, const json& arguments) const {
  return post("/execute/sync", {{"script", script}, {"args", arguments}});
}

std::vector<std::string> Browser::texts(const std::string& selector) const {
  return evaluate(R"(return [...document.querySelectorAll(arguments[0])]
                       .filter((element) => element.checkVisibility())
                       .map((element) => element.innerText.replace(/\s+/g, " ").trim()))",
                  {selector});
}

bool Browser::focused(const std::string& selector) const {
  return evaluate("return document.activeElement.matches(arguments[0])", {selector});
}

std::vector<std::string> Browser::take_log() const {
  std::vector<std::string> lines;
  for (const json& entry : post("/se/log", {{"type", "browser"}}))
    lines.push_back(entry.value("source", "") + ": " + entry.value("message", ""));
  return lines;
}

}  // namespace topicconf::testing
