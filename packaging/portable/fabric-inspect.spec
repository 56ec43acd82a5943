# The tarball's tree, under /usr. `pack` defines release_version, tree and file_list.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
# What rpm 4.14, of RHEL 8 and SLES 15, reads, also in FIPS mode.
%global _binary_payload w2.xzdio
%global _binary_filedigest_algorithm 8

Name: fabric-inspect
Version: %{release_version}
Release: 1
Summary: Read-only InfiniBand inspection toolkit
License: LicenseRef-All-rights-reserved
# The bundled libraries must satisfy no other package.
AutoReqProv: no
Requires: libc.so.6(GLIBC_2.28)(64bit)
Recommends: libibverbs
Suggests: infiniband-diags, mstflint

%description
Inventory (ibwalk), live monitoring (ibtop), firmware planning (ibfw),
verbs round trips (ibrtt), diagnosis (ibdoctor) and Prometheus metrics
(ibmetrics) for InfiniBand fabrics, with a C++ library.

%install
cp -a "%{tree}" "%{buildroot}/usr"

%files -f "%{file_list}"
