# SPDX-License-Identifier: GPL-2.0-only
# "make rpm" gives the version, which is written only in dkms.conf, and the date.
%global debug_package %{nil}
# This file exists during a transaction that installs this version.
%global state_folder %{_localstatedir}/lib/rpm-state
%global installing %{state_folder}/yesdev-%{yesdev_version}

Name:           yesdev
Version:        %{yesdev_version}
Release:        1%{?dist}
Summary:        Endless, zero-copy stream of lines at /dev/yes
License:        GPL-2.0-only
Group:          System/Kernel
Packager:       The yesdev project <yesdev@example.org>
Source0:        yesdev-%{version}.tar.gz
BuildRequires:  gcc
BuildRequires:  make

%description
A kernel module for /dev/yes, and the programs that go with it.

%package dkms
Summary:        Endless, zero-copy stream of lines at /dev/yes
Group:          System/Kernel
BuildArch:      noarch
Requires:       dkms
Requires:       gcc
Requires:       kernel-devel
Requires:       kmod
Requires:       make
Requires(posttrans): dkms
Requires(preun): dkms
Recommends:     yesdev-utils

%description dkms
The yesdev module serves a repeated line from pages that are filled once. It
answers installers, feeds pipes without copying, and is a source of bytes for
I/O experiments. DKMS builds it for each kernel whose headers are installed.

%package utils
Summary:        Fast stand-in for yes, and tools for /dev/yes
Group:          System/Base

%description utils
These programs print a line over and over without copying it, answer a
command's questions, find where a relay loses bytes, and measure all that.
They work with the yesdev module or without. The system's yes is left alone.

%prep
%setup -q

%build
%set_build_flags
%make_build -C userspace STATIC=

%install
make -C userspace install PREFIX=%{_prefix} DESTDIR=%{buildroot}
make install-package DESTDIR=%{buildroot}

%post dkms
mkdir -p %{state_folder} && touch %{installing} || :

%preun dkms
if [ "$1" = 0 ]; then
    %{_datadir}/yesdev-dkms/load-module --unload || :
elif [ -e %{installing} ]; then
    # This is a reinstallation. Keep the installed modules until their replacements are built.
    exit 0
fi
dkms remove -m yesdev -v %{version} --all || :

%posttrans dkms
rm -f %{installing}
# Any other version is gone by now. If a script fails it says why, and the package stays installed.
%{_datadir}/yesdev-dkms/register-module %{_usrsrc}/yesdev-%{version} || :
%{_datadir}/yesdev-dkms/load-module --unless-blacklisted || :

%files dkms
%license LICENSE
%doc CHANGELOG.md docs/install.md docs/safety.md
%{_usrsrc}/yesdev-%{version}
%{_datadir}/yesdev-dkms
%{_prefix}/lib/modules-load.d/yesdev.conf
%{_prefix}/lib/dracut/dracut.conf.d/yesdev.conf

%files utils
%license LICENSE
%doc README.md
%{_bindir}/*
%{_prefix}/libexec/yesdev
%{_includedir}/yesdev.h
%{_mandir}/man[14]/*
%{_datadir}/bash-completion/completions/*

%changelog
* %{yesdev_date} The yesdev project <yesdev@example.org> - %{version}-1
- CHANGELOG.md lists the changes.
