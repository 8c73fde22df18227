// HIP compiles its own copy and fill kernels with comgr in every process, and comgr 2 has no cache.
//
// This library has comgr's soname and depends on the real comgr, so HIP finds the one function
// below here and all the others there.
#pragma GCC visibility push(default)
#include <amd_comgr/amd_comgr.h>
#pragma GCC visibility pop

#include <kermes/service.h>

namespace {

constexpr amd_comgr_status_t OK = AMD_COMGR_STATUS_SUCCESS;

// Reads a value through comgr's pair of calls: one for the size, one for the bytes.
template <class Getter, class... Arguments>
std::string fetch(Getter get, Arguments... arguments) {
  size_t size = 0;
  if (get(arguments..., &size, nullptr) != OK) return {};
  std::string bytes(size, '\0');
  return get(arguments..., &size, bytes.data()) == OK ? bytes : std::string();
}

void put_field(std::string& record, std::string_view field) {
  uint64_t size = field.size();
  record.append(reinterpret_cast<char*>(&size), sizeof size).append(field);
}

std::string take_field(std::string_view& record) {
  uint64_t size = 0;
  record.remove_prefix(record.copy(reinterpret_cast<char*>(&size), sizeof size));
  std::string field(record.substr(0, size));
  record.remove_prefix(field.size());
  return field;
}

// Each file of a data set as three fields: kind, name and contents.
std::string pack(amd_comgr_data_set_t set) {
  std::string record;
  for (int number = AMD_COMGR_DATA_KIND_SOURCE; number <= AMD_COMGR_DATA_KIND_LAST; ++number) {
    auto kind = static_cast<amd_comgr_data_kind_t>(number);
    size_t count = 0;
    amd_comgr_action_data_count(set, kind, &count);
    for (size_t index = 0; index < count; ++index) {
      amd_comgr_data_t data;
      if (amd_comgr_action_data_get_data(set, kind, index, &data) != OK) continue;
      std::string name = fetch(amd_comgr_get_data_name, data);
      std::string contents = fetch(amd_comgr_get_data, data);
      amd_comgr_release_data(data);
      if (contents.empty()) continue;  // an empty log, which `unpack` could not make
      for (const auto& field : {std::to_string(number), name, contents}) put_field(record, field);
    }
  }
  return record;
}

amd_comgr_status_t unpack(std::string_view record, amd_comgr_data_set_t set) {
  while (!record.empty()) {
    auto kind = static_cast<amd_comgr_data_kind_t>(atoi(take_field(record).c_str()));
    std::string name = take_field(record), contents = take_field(record);
    amd_comgr_data_t data;
    if (auto status = amd_comgr_create_data(kind, &data)) return status;
    auto status = amd_comgr_set_data_name(data, name.c_str());
    if (!status) status = amd_comgr_set_data(data, contents.size(), contents.data());
    if (!status) status = amd_comgr_data_set_add(set, data);
    amd_comgr_release_data(data);
    if (status) return status;
  }
  return OK;
}

std::string describe(amd_comgr_action_kind_t action, amd_comgr_action_info_t info) {
  amd_comgr_language_t language = AMD_COMGR_LANGUAGE_NONE;
  amd_comgr_action_info_get_language(info, &language);
  std::string record;
  put_field(record, std::to_string(action) + ' ' + std::to_string(language));
  put_field(record, fetch(amd_comgr_action_info_get_isa_name, info));
  size_t count = 0;
  amd_comgr_action_info_get_option_list_count(info, &count);
  for (size_t index = 0; index < count; ++index)
    put_field(record, fetch(amd_comgr_action_info_get_option_list_item, info, index));
  return record;
}

}  // namespace

amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t action, amd_comgr_action_info_t info,
                                       amd_comgr_data_set_t input, amd_comgr_data_set_t output) {
  static const auto real =
      reinterpret_cast<decltype(&amd_comgr_do_action)>(dlsym(RTLD_NEXT, "amd_comgr_do_action"));
  // Other sources may include files that the request does not hold. Adding headers is no work.
  std::string files = pack(input);
  if (files.find("__amd_rocclr_") == files.npos ||
      action == AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS)
    return real(action, info, input, output);

  std::string request = CACHE_VERSION + describe(action, info) + files;
  auto entry = kermes::cache_folder() / "comgr" / std::to_string(std::hash<std::string>()(request));
  std::string stored = kermes::detail::File(open(entry.c_str(), O_RDONLY | O_CLOEXEC)).contents();
  if (kermes::detail::strip_end(stored) && stored.compare(0, request.size(), request) == 0)
    return unpack(std::string_view(stored).substr(request.size()), output);

  amd_comgr_status_t status = real(action, info, input, output);
  if (status == OK) kermes::detail::store(entry, request, pack(output));
  return status;
}
