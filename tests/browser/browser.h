// Headless Chromium, driven through chromedriver over WebDriver.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/process.h"
#include "support/socket.h"
#include "support/temp_dir.h"

namespace topicconf::testing {

/// WebDriver's codes for keys, which may be mixed with text.
inline const std::string kTabKey = "\uE004";
inline const std::string kRightKey = "\uE014";
inline const std::string kEnterKey = "\uE007";

/// Needs `chromedriver` on the PATH. Every call throws if the driver refuses it. Elements are named by CSS
/// selectors.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  /// The one that tests share, because starting it takes longer than most of them.
  static Browser& shared();

  void open(const std::string& url) const;
  void reload() const;
  void back() const;
  void emulate(int width, bool dark) const;

  /// Waits for the element to be there.
  void click(const std::string& selector) const;
  /// With a finger, at this share of the element's width.
  void touch(const std::string& selector, double across) const;
  /// Into whatever has the focus.
  void press(const std::string& keys) const;

  /// `script` is the body of a function.
  nlohmann::json evaluate(const std::string& script,
                          const nlohmann::json& arguments = nlohmann::json::array()) const;
  /// Of each visible match, with white space collapsed.
  [[nodiscard]] std::vector<std::string> texts(const std::string& selector) const;
  [[nodiscard]] bool focused(const std::string& selector) const;

  /// The errors and warnings since the last call, each as `SOURCE: MESSAGE`.
  [[nodiscard]] std::vector<std::string> take_log() const;

 private:
  nlohmann::json send(const std::string& method, const std::string& path, const nlohmann::json& body) const;
  nlohmann::json post(const std::string& command,
                      const nlohmann::json& body = nlohmann::json::object()) const {
    return send("POST", session_ + command, body);
  }

  TempDir home_;
  ReservedPort port_;
  Process driver_;
  std::string session_;
};

}  // namespace topicconf::testing
