Name:           cebatch
Version:        0.1.0
Release:        1%{?dist}
Summary:        Translator of grid job descriptions into batch submissions

# No licence has been chosen for cebatch yet, and this file grants none.
License:        LicenseRef-None-Chosen
# A placeholder, like the address below, until cebatch has a home.
URL:            https://cebatch.example/cebatch
Source0:        %{url}/%{name}-%{version}.tar.gz

BuildRequires:  bison >= 3.6
BuildRequires:  flex
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libcurl)
BuildRequires:  pkgconfig(libpcre2-8)
BuildRequires:  pkgconfig(libxml-2.0)
BuildRequires:  pkgconfig(openssl) >= 3
BuildRequires:  pkgconfig(sqlite3)
# From EPEL.
BuildRequires:  scitokens-cpp-devel
BuildRequires:  voms-devel
Recommends:     ca-certificates
Recommends:     curl
Recommends:     procps-ng

# The modules are private to the program.
%global __provides_exclude_from ^%{_libexecdir}/%{name}/.*\\.so$

%description
cebatch reads jobs in the grid's Job Description Language (JDL), applies the
rules of a site, and submits them to Grid Engine, PBS, Slurm or Mesos. It can
print a submission without making it, and explain each directive.

%prep
%autosetup

%build
%set_build_flags
%make_build all guides

%install
%set_build_flags
%make_install PREFIX=%{_prefix}
install -d %{buildroot}%{_sysconfdir}/%{name}

# The test suite installs packages and starts schedulers, which a package build may not do.
%check
examples/demo %{buildroot}%{_bindir}/%{name}

%files
%dir %{_sysconfdir}/%{name}
%{_bindir}/%{name}
%{_libexecdir}/%{name}/
%{_datadir}/%{name}/
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/%{name}
%{_mandir}/man1/%{name}.1*
%{_mandir}/man5/%{name}.conf.5*
%doc %{_docdir}/%{name}/

%changelog
* Fri Dec 25 2026 Cebatch maintainers <maintainers@users.noreply.cebatch.example> - 0.1.0-1
- First release
