// An ELF library calls each import through a slot that the dynamic linker fills. Its relocations
// say where each slot is and which name it is for, so filling a slot again redirects that one
// import.
#include "core/imports.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

using Address = ElfW(Addr);

struct Library {
  Address base = 0;
  std::span<const ElfW(Phdr)> segments = {};

  template <class T>
  T* at(Address address) const {
    // The linker has added the base to some of the tables' addresses already.
    if (address < base) address += base;
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  bool has_segment_at(ElfW(Word) type, Address address) const {
    return std::ranges::any_of(segments, [&](const auto& segment) {
      return segment.p_type == type && address - base - segment.p_vaddr < segment.p_memsz;
    });
  }

  /// 0 if there is no such entry.
  Address dynamic_entry(ElfW(Sxword) tag) const {
    const auto segment = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    for (const auto* entry = at<ElfW(Dyn)>(segment->p_vaddr); entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }
};

Library library_of(const void* member) {
  std::pair<Address, Library> search{reinterpret_cast<Address>(member), {}};
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& [wanted, library] = *static_cast<decltype(search)*>(data);
        library = {info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
        return library.has_segment_at(PT_LOAD, wanted) ? 1 : 0;
      },
      &search);
  return search.second;
}

void fill_slot(const Library& library, Address slot, void* function) {
  const auto page_bytes = static_cast<Address>(::sysconf(_SC_PAGESIZE));
  const Address page = slot / page_bytes * page_bytes;
  // The linker has made the pages read-only that this segment covers to their ends.
  const bool is_protected = library.has_segment_at(PT_GNU_RELRO, page + page_bytes - 1);
  if (is_protected && ::mprotect(library.at<void>(page), page_bytes, PROT_READ | PROT_WRITE) != 0)
    throw Unsupported("the system does not let this process redirect a library's imports");
  *library.at<void*>(slot) = function;
  if (is_protected) ::mprotect(library.at<void>(page), page_bytes, PROT_READ);
}

}  // namespace

void redirect_imports(const void* member,
                      const std::map<std::string, void*, std::less<>>& replacements) {
  static_assert(sizeof(Address) == 8, "32-bit systems have another form of relocation");
  const auto library = library_of(member);
  const auto* symbols = library.at<ElfW(Sym)>(library.dynamic_entry(DT_SYMTAB));
  const auto* names = library.at<char>(library.dynamic_entry(DT_STRTAB));
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    const std::span relocations(library.at<ElfW(Rela)>(library.dynamic_entry(table)),
                                library.dynamic_entry(size) / sizeof(ElfW(Rela)));
    for (const auto& relocation : relocations) {
      const auto found = replacements.find(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name);
      if (found != replacements.end())
        fill_slot(library, library.base + relocation.r_offset, found->second);
    }
  }
}

}  // namespace gpucompute::detail
