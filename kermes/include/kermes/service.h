// How native code reaches Python: it runs the compile service, unless the answer is cached.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kermes {

// The toolkit folder that holds the calling library, or an empty path if it was copied out.
inline const std::filesystem::path& toolkit() {
  static const auto* folder = new std::filesystem::path([] {
    Dl_info self;
    std::error_code ignored;
    if (!dladdr(reinterpret_cast<void*>(&toolkit), &self)) return std::filesystem::path();
    auto path = std::filesystem::canonical(self.dli_fname, ignored);
    for (; path.has_relative_path(); path = path.parent_path())
      if (std::filesystem::exists(path / "bin/kermes-service", ignored)) return path;
    return std::filesystem::path();
  }());
  return *folder;
}

// The cache in the toolkit's home, which may be read-only.
inline std::filesystem::path home_cache() {
  return toolkit().parent_path().parent_path() / "cache";
}

// The folder of what can be made again, by the rule of kermes/cache.py. It may not exist yet.
inline std::filesystem::path cache_folder() {
  if (const char* chosen = getenv("KERMES_CACHE"); chosen && *chosen) return chosen;
  if (!toolkit().empty() && access(home_cache().c_str(), W_OK) == 0) return home_cache();
  const char *xdg = getenv("XDG_CACHE_HOME"), *user = getenv("HOME");
  if (xdg && *xdg) return std::filesystem::path(xdg) / "kermes/cache";
  return std::filesystem::path(user ? user : "/nonexistent") / ".cache/kermes/cache";
}

struct Reply {
  bool ok;
  std::string data;  // the answer, or else why there is none
};

namespace detail {

struct File {
  explicit File(int descriptor) : fd(descriptor) {}
  File(const File&) = delete;
  ~File() {
    if (fd >= 0) close(fd);
  }

  bool write(std::string_view data) const {
    while (!data.empty()) {
      ssize_t done = ::write(fd, data.data(), data.size());
      if (done < 0 && errno != EINTR) return false;
      if (done > 0) data.remove_prefix(done);
    }
    return true;
  }

  // Fills `data` with what the file has from an offset on.
  bool read(size_t offset, std::string& data) const {
    for (size_t at = 0; at < data.size();) {
      ssize_t done = pread(fd, &data[at], data.size() - at, offset + at);
      if (done == 0 || (done < 0 && errno != EINTR)) return false;
      if (done > 0) at += done;
    }
    return true;
  }

  std::string contents(size_t offset = 0) const {
    struct stat facts;
    if (fstat(fd, &facts) != 0 || size_t(facts.st_size) < offset) return {};
    std::string data(facts.st_size - offset, '\0');
    return read(offset, data) ? std::move(data) : std::string();
  }

  // Compares in steps, since fresh memory for megabytes would cost more than reading them.
  bool has_at(size_t offset, std::string_view expected) const {
    constexpr size_t STEP = 64 << 10;
    std::string found;
    for (size_t at = 0; at < expected.size(); at += STEP) {
      std::string_view piece = expected.substr(at, STEP);
      found.resize(piece.size());
      if (!read(offset + at, found) || found != piece) return false;
    }
    return true;
  }

  const int fd;
};

// The service ends a whole answer with this. Its exit status is lost if SIGCHLD is ignored.
constexpr std::string_view END = "\nkermes-end\n";

inline bool strip_end(std::string& data) {
  if (data.size() < END.size() || data.compare(data.size() - END.size(), END.size(), END) != 0)
    return false;
  data.resize(data.size() - END.size());
  return true;
}

inline Reply run_service(std::vector<std::string> words, std::string_view input) {
  if (toolkit().empty()) return {false, "this copy of the library is outside a kermes toolkit"};
  File in(memfd_create("request", MFD_CLOEXEC)), out(memfd_create("reply", MFD_CLOEXEC)),
      errors(memfd_create("errors", MFD_CLOEXEC));
  if (!in.write(input) || lseek(in.fd, 0, SEEK_SET) != 0) return {false, strerror(errno)};
  words.insert(words.begin(), toolkit() / "bin/kermes-service");
  std::vector<char*> argv;
  for (auto& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.fd, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.fd, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.fd, STDERR_FILENO);
  pid_t child;
  int failure = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure) return {false, "cannot start " + words[0] + ": " + strerror(failure)};
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;

  std::string answer = out.contents();
  if (strip_end(answer)) return {true, std::move(answer)};
  return {false, "the compile service failed: " + errors.contents()};
}

inline void store(const std::filesystem::path& entry, std::string_view request,
                  std::string_view answer) {
  std::error_code ignored;
  std::filesystem::create_directories(entry.parent_path(), ignored);
  std::string draft = entry.string() + ".XXXXXX";
  File file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.fd < 0) return;
  bool whole = file.write(request) && file.write(answer) && file.write(END);
  if (!whole || fchmod(file.fd, 0644) != 0 || rename(draft.c_str(), entry.c_str()) != 0)
    unlink(draft.c_str());
}

// The stored answer to these words and this input, or else the one that `ask` gives.
template <class Ask>
Reply remembered(const std::vector<std::string>& words, std::string_view input,
                 bool (*still_holds)(std::string_view answer), Ask ask) {
  std::string heading = toolkit().filename().string() + '\0';
  for (const auto& word : words) heading += word + '\0';
  heading += std::to_string(input.size()) + '\0';

  // An entry starts with its whole request, so two requests with one hash cannot be confused.
  std::hash<std::string_view> hash;
  auto name = "service/" + std::to_string(hash(heading) ^ hash(input));
  auto entry = cache_folder() / name;
  // A read-only home, as in a container image, may come with answers.
  for (const auto& place : {entry, toolkit().empty() ? entry : home_cache() / name}) {
    File file(open(place.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.has_at(0, heading) || !file.has_at(heading.size(), input)) continue;
    std::string stored = file.contents(heading.size() + input.size());
    if (strip_end(stored) && (!still_holds || still_holds(stored)))
      return {true, std::move(stored)};
  }

  Reply reply = ask();
  if (reply.ok && (!still_holds || still_holds(reply.data)))
    store(entry, heading.append(input), reply.data);
  return reply;
}

}  // namespace detail

// Runs `kermes-service WORDS` on `input`. The answer must depend on nothing else, unless
// `still_holds` can tell from a stored one whether it may be used again.
inline Reply ask_service(const std::vector<std::string>& words, std::string_view input,
                         bool (*still_holds)(std::string_view answer) = nullptr) {
  return detail::remembered(words, input, still_holds,
                            [&] { return detail::run_service(words, input); });
}

// The same for a large input that `words` identify. It is made only if no answer is stored.
inline Reply ask_service_by_name(const std::vector<std::string>& words,
                                 const std::function<std::string()>& input) {
  return detail::remembered(words, {}, nullptr,
                            [&] { return detail::run_service(words, input()); });
}

}  // namespace kermes
