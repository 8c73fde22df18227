#include "decoder.h"

#include <kermes/service.h>
#include <sys/socket.h>

#include <memory>
#include <mutex>
#include <stdexcept>

namespace gfxsim {
namespace {

using kermes::detail::File;

constexpr const char* VERB = "decode";
constexpr int RESIDENTS_SOCKET = 3;

std::string answer_of(kermes::Reply reply) {
  if (!reply.ok) throw std::runtime_error(reply.data);
  return std::move(reply.data);
}

// A message is its size and then its bytes.
std::string message(std::string_view data) {
  uint64_t size = data.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(data);
}

template <typename Transfer, typename Byte>
bool transfer_all(Transfer transfer, int socket, Byte* data, size_t size) {
  while (size) {
    ssize_t done = transfer(socket, data, size, MSG_NOSIGNAL);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    data += done;
    size -= done;
  }
  return true;
}

// Nothing if the other end has gone.
std::optional<std::string> converse(const File& socket, std::string_view question) {
  std::string sent = message(question);
  uint64_t size = 0;
  if (!transfer_all(send, socket.fd, sent.data(), sent.size()) ||
      !transfer_all(recv, socket.fd, reinterpret_cast<char*>(&size), sizeof size))
    return {};
  std::string answer(size, '\0');
  if (!transfer_all(recv, socket.fd, answer.data(), size)) return {};
  return answer;
}

// The child ends at once and leaves the work to its own, so the program's `wait` never sees either.
std::unique_ptr<File> start_resident() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  auto ours = std::make_unique<File>(ends[0]);
  File theirs(ends[1]);
  std::string program = kermes::toolkit() / "bin/kermes-service";
  const char* argv[] = {program.c_str(), VERB, "resident", nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.fd, RESIDENTS_SOCKET);
  for (int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  pid_t child;
  if (posix_spawn(&child, argv[0], &actions, nullptr, const_cast<char**>(argv), environ) == 0)
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  posix_spawn_file_actions_destroy(&actions);
  return ours;
}

std::optional<std::string> answer_of_resident(std::string_view question) {
  static std::mutex mutex;
  static auto& socket = *new std::unique_ptr<File>;  // kernels may run while the process exits
  static pid_t owner = 0;
  std::lock_guard lock(mutex);
  if (owner == getpid())
    if (auto answer = converse(*socket, question)) return answer;
  socket = start_resident();  // the last one may have been idle for too long
  owner = getpid();
  return converse(*socket, question);
}

// An entry starts with this, so two keys with one hash cannot be confused.
std::string heading_of(std::string_view key) {
  return kermes::toolkit().filename().string() + '\0' + VERB + '\0' + message(key);
}

std::string entry_name(const std::string& heading) {
  return "service/" + std::to_string(std::hash<std::string>()(heading));
}

}  // namespace

std::string ask(std::vector<std::string> words, std::string_view request) {
  words.insert(words.begin(), VERB);
  return answer_of(kermes::ask_service(words, request));
}

std::string ask_afresh(std::vector<std::string> words, std::string_view request) {
  words.insert(words.begin(), VERB);
  return answer_of(kermes::detail::run_service(words, request));
}

std::string ask_resident(const std::vector<std::string>& words, std::string_view request) {
  std::string question;
  for (const auto& word : words) question += word + ' ';
  question.append(1, '\0').append(request);
  if (auto answer = kept(question)) return *answer;
  auto answer = answer_of_resident(question);
  if (!answer) answer = ask_afresh(words, request);  // which can tell what is wrong
  keep(question, *answer);
  return *answer;
}

std::optional<std::string> kept(std::string_view key) {
  std::string heading = heading_of(key), name = entry_name(heading);
  // A read-only home may come with entries.
  for (const auto& folder : {kermes::cache_folder(), kermes::home_cache()}) {
    std::string entry = File(open((folder / name).c_str(), O_RDONLY | O_CLOEXEC)).contents();
    if (kermes::detail::strip_end(entry) && entry.compare(0, heading.size(), heading) == 0)
      return entry.substr(heading.size());
  }
  return {};
}

void keep(std::string_view key, std::string_view value) {
  std::string heading = heading_of(key);
  kermes::detail::store(kermes::cache_folder() / entry_name(heading), heading, value);
}

}  // namespace gfxsim
