// Shell commands that build small packages and repositories on a scratch root, in place of the machine's own.

/** `deb NAME VERSION [FIELD...]` builds a package with one config file, and `publish` indexes all that are built. */
export const DEB_TOOLS = `
deb() {
  name=$1 version=$2; shift 2; tree=/tmp/$name-$version
  mkdir -p $tree/DEBIAN $tree/etc /srv/debs
  printf '%s\\n' "Package: $name" "Version: $version" "Architecture: \${arch:-all}" 'Maintainer: Brine' "$@" \\
    'Description: a test' > $tree/DEBIAN/control
  echo $version > $tree/etc/$name.conf; echo /etc/$name.conf > $tree/DEBIAN/conffiles
  [ -z "\${postinst:-}" ] || { printf '#!/bin/sh\\n%s\\n' "$postinst" > $tree/DEBIAN/postinst; chmod +x $tree/DEBIAN/postinst; }
  dpkg-deb -Znone --build $tree /srv/debs > /dev/null
}
publish() { (cd /srv/debs; apt-ftparchive packages . > Packages; apt-ftparchive release . > /tmp/Release; mv /tmp/Release .); }
`;

/** Leaves apt with no repository, no index and one package, which also makes it quick. */
export const EMPTY_APT = `
rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/* /var/lib/apt/lists/* /var/lib/dpkg/triggers/*
: > /var/lib/dpkg/status
${DEB_TOOLS}
deb base 1.0; dpkg -i /srv/debs/base* > /dev/null`;

export const DEB_LINE = 'deb [trusted=yes] file:/srv/debs ./';

/** A repository that apt has been told of, and has not read yet. */
export const APT_REPOSITORY = `${EMPTY_APT}
for version in 1.0-1 1.5-1 2.0-1; do deb app $version 'Depends: lib' 'Recommends: extra'; done
deb lib 1:3.0-1; deb extra 1.0; deb postie 1.0 'Provides: mailer, extra'
publish
echo '${DEB_LINE}' > /etc/apt/sources.list.d/local.list
`;

export const APT_PROGRAMS = ['apt-get', 'dpkg-deb', 'apt-ftparchive'];

/** What apt writes when it only looks, or refreshes its index. */
export const APT_SCRATCH = /^\/var(\/(lib|cache|log)(\/apt.*)?)? /;

/** Makes the minion take the host for one with dnf. `rpm_of NAME VERSION [TAG...]` builds a package. */
export const EMPTY_DNF = `
printf 'os_family: RedHat\\nosarch: %s\\n' $(uname -m) > /brine/grains
mkdir -p /etc/yum.repos.d /srv/rpms; rm -rf /root/.rpmdb /var/cache/dnf; rpm --initdb
find /usr/lib/python3/dist-packages/dnf-plugins -name '*.py' ! -name versionlock.py -delete
echo 12 > /etc/dnf/vars/releasever
rpm_of() {
  name=$1 version=$2; shift 2
  printf '%s\\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: a test' 'License: MIT' 'BuildArch: noarch' "$@" \\
    %description %files > /tmp/test.spec
  rpmbuild --quiet -bb -D '_topdir /tmp/rpmbuild' -D '_rpmdir /srv/rpms' /tmp/test.spec
}
`;

export const DNF_PROGRAMS = ['dnf', 'rpm', 'rpmbuild', 'createrepo_c'];

/** `wheel NAME VERSION [FIELD...]` builds a Python package in /srv/wheels, and pip looks nowhere else. */
export const WHEEL_TOOLS = `
rm -rf /root/.pip /root/.config/pip /etc/xdg/pip
printf '[global]\\nno-index = true\\nfind-links = /srv/wheels\\n' > /etc/pip.conf
wheel() {
  name=$1 version=$2; shift 2; info=$name-$version.dist-info
  mkdir -p /srv/wheels /tmp/$info
  printf '%s\\n' 'Metadata-Version: 2.1' "Name: $name" "Version: $version" "$@" > /tmp/$info/METADATA
  printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > /tmp/$info/WHEEL
  printf "$info/%s,,\\n" METADATA WHEEL RECORD > /tmp/$info/RECORD
  (cd /tmp; zip -qr /srv/wheels/$name-$version-py3-none-any.whl $info)
}
`;

/** A virtualenv that borrows the system's pip, which saves installing one. */
export const LIGHT_VENV =
  'python3 -m venv --without-pip /srv/venv; ln -s /usr/lib/python3/dist-packages/pip /srv/venv/lib/*/site-packages';

export const PIP_PROGRAMS = ['python3', 'pip3', 'zip'];

/** `gem_of NAME VERSION` builds a gem in /srv/gems. */
export const GEM_TOOLS = `
gem_of() {
  mkdir -p /srv/gems
  echo "Gem::Specification.new('$1', '$2') { |s| s.summary = 'a test'; s.authors = ['Brine'] }" > /tmp/test.gemspec
  gem build -q /tmp/test.gemspec -o /srv/gems/$1-$2.gem > /dev/null 2>&1
}
`;

/** `node_package NAME VERSION FOLDER` writes a package, and npm keeps off the network. */
export const NPM_TOOLS = `
printf 'offline=true\\nprefix=/srv/global\\ncache=/tmp/npm\\n' > /root/.npmrc; mkdir -p /srv/global/lib
node_package() { mkdir -p $3; printf '{"name": "%s", "version": "%s"}' $1 $2 > $3/package.json; }
`;
