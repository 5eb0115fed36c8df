import { plain } from '../host.fixture';
import { distributionGrains } from './os';

const PC = { machine: 'x86_64', arch: 'x64' };

// Each system's os-release, and the grains that Salt 3007 makes of it.
const SYSTEMS = [
  [
    'Debian 12',
    `
PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
NAME="Debian GNU/Linux"
VERSION_ID="12"
VERSION="12 (bookworm)"
VERSION_CODENAME=bookworm
ID=debian
`,
    {
      os: 'Debian',
      os_family: 'Debian',
      osfullname: 'Debian GNU/Linux',
      osrelease: '12',
      osmajorrelease: 12,
      oscodename: 'bookworm',
      osfinger: 'Debian-12',
      lsb_distrib_codename: 'bookworm',
      osarch: 'amd64',
    },
  ],
  [
    'Ubuntu 22.04',
    `
PRETTY_NAME="Ubuntu 22.04.4 LTS"
NAME="Ubuntu"
VERSION_ID="22.04"
VERSION="22.04.4 LTS (Jammy Jellyfish)"
VERSION_CODENAME=jammy
ID=ubuntu
ID_LIKE=debian
`,
    {
      os: 'Ubuntu',
      os_family: 'Debian',
      osfullname: 'Ubuntu',
      osrelease: '22.04',
      osmajorrelease: 22,
      oscodename: 'jammy',
      osfinger: 'Ubuntu-22.04',
      lsb_distrib_codename: 'jammy',
      osarch: 'amd64',
    },
  ],
  [
    'RHEL 9',
    `
NAME="Red Hat Enterprise Linux"
VERSION="9.4 (Plow)"
ID="rhel"
ID_LIKE="fedora"
VERSION_ID="9.4"
PRETTY_NAME="Red Hat Enterprise Linux 9.4 (Plow)"
`,
    {
      os: 'RedHat',
      os_family: 'RedHat',
      osfullname: 'Red Hat Enterprise Linux',
      osrelease: '9.4',
      osmajorrelease: 9,
      oscodename: 'Plow',
      osfinger: 'Red Hat Enterprise Linux-9',
      lsb_distrib_codename: 'Red Hat Enterprise Linux 9.4 (Plow)',
      osarch: 'x86_64',
    },
  ],
  [
    'Rocky 9',
    `
NAME="Rocky Linux"
VERSION="9.3 (Blue Onyx)"
ID="rocky"
ID_LIKE="rhel centos fedora"
VERSION_ID="9.3"
PRETTY_NAME="Rocky Linux 9.3 (Blue Onyx)"
`,
    {
      os: 'Rocky',
      os_family: 'RedHat',
      osfullname: 'Rocky Linux',
      osrelease: '9.3',
      osmajorrelease: 9,
      oscodename: 'Blue Onyx',
      osfinger: 'Rocky Linux-9',
      lsb_distrib_codename: 'Blue Onyx',
      osarch: 'x86_64',
    },
  ],
  [
    'AlmaLinux 9',
    `
NAME="AlmaLinux"
VERSION="9.4 (Seafoam Ocelot)"
ID="almalinux"
ID_LIKE="rhel centos fedora"
VERSION_ID="9.4"
PRETTY_NAME="AlmaLinux 9.4 (Seafoam Ocelot)"
`,
    {
      os: 'AlmaLinux',
      os_family: 'RedHat',
      osfullname: 'AlmaLinux',
      osrelease: '9.4',
      osmajorrelease: 9,
      oscodename: 'Seafoam Ocelot',
      osfinger: 'AlmaLinux-9',
      lsb_distrib_codename: 'Seafoam Ocelot',
      osarch: 'x86_64',
    },
  ],
  [
    'CentOS Stream 9',
    `
NAME="CentOS Stream"
VERSION="9"
ID="centos"
ID_LIKE="rhel fedora"
VERSION_ID="9"
PRETTY_NAME="CentOS Stream 9"
`,
    {
      os: 'CentOS Stream',
      os_family: 'RedHat',
      osfullname: 'CentOS Stream',
      osrelease: '9',
      osmajorrelease: 9,
      oscodename: 'CentOS Stream 9',
      osfinger: 'CentOS Stream-9',
      lsb_distrib_codename: 'CentOS Stream 9',
      osarch: 'x86_64',
    },
  ],
  [
    'Fedora 40',
    `
NAME="Fedora Linux"
VERSION="40 (Server Edition)"
ID=fedora
VERSION_ID=40
VERSION_CODENAME=""
PRETTY_NAME="Fedora Linux 40 (Server Edition)"
`,
    {
      os: 'Fedora',
      os_family: 'RedHat',
      osfullname: 'Fedora Linux',
      osrelease: '40',
      osmajorrelease: 40,
      oscodename: '',
      osfinger: 'Fedora Linux-40',
      lsb_distrib_codename: '',
      osarch: 'x86_64',
    },
  ],
  [
    'Amazon Linux 2',
    `
NAME="Amazon Linux"
VERSION="2"
ID="amzn"
ID_LIKE="centos rhel fedora"
VERSION_ID="2"
PRETTY_NAME="Amazon Linux 2"
`,
    {
      os: 'Amazon',
      os_family: 'RedHat',
      osfullname: 'Amazon Linux',
      osrelease: '2',
      osmajorrelease: 2,
      oscodename: 'Amazon Linux 2',
      osfinger: 'Amazon Linux-2',
      lsb_distrib_codename: 'Amazon Linux 2',
      osarch: 'x86_64',
    },
  ],
  [
    'Amazon Linux 2023',
    `
NAME="Amazon Linux"
VERSION="2023"
ID="amzn"
ID_LIKE="fedora"
VERSION_ID="2023"
PRETTY_NAME="Amazon Linux 2023.5.20240805"
`,
    {
      os: 'Amazon',
      os_family: 'RedHat',
      osfullname: 'Amazon Linux',
      osrelease: '2023',
      osmajorrelease: 2023,
      oscodename: 'Amazon Linux 2023.5.20240805',
      osfinger: 'Amazon Linux-2023',
      lsb_distrib_codename: 'Amazon Linux 2023.5.20240805',
      osarch: 'x86_64',
    },
  ],
  [
    'SLES 15',
    `
NAME="SLES"
VERSION="15-SP5"
VERSION_ID="15.5"
PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"
ID="sles"
ID_LIKE="suse"
CPE_NAME="cpe:/o:suse:sles:15:sp5"
`,
    {
      os: 'SUSE',
      os_family: 'Suse',
      osfullname: 'SLES',
      osrelease: '15.5',
      osmajorrelease: 15,
      oscodename: 'SUSE Linux Enterprise Server 15 SP5',
      osfinger: 'SLES-15',
      lsb_distrib_codename: 'SUSE Linux Enterprise Server 15 SP5',
      osarch: 'x86_64',
    },
  ],
  [
    'openSUSE Leap 15',
    `
NAME="openSUSE Leap"
VERSION="15.6"
ID="opensuse-leap"
ID_LIKE="suse opensuse"
VERSION_ID="15.6"
PRETTY_NAME="openSUSE Leap 15.6"
CPE_NAME="cpe:/o:opensuse:leap:15.6"
`,
    {
      os: 'SUSE',
      os_family: 'Suse',
      osfullname: 'Leap',
      osrelease: '15.6',
      osmajorrelease: 15,
      oscodename: 'openSUSE Leap 15.6',
      osfinger: 'Leap-15',
      lsb_distrib_codename: 'openSUSE Leap 15.6',
      osarch: 'x86_64',
    },
  ],
  [
    'openSUSE Tumbleweed',
    `
NAME="openSUSE Tumbleweed"
# VERSION="20240801"
ID="opensuse-tumbleweed"
ID_LIKE="opensuse suse"
VERSION_ID="20240801"
PRETTY_NAME="openSUSE Tumbleweed"
CPE_NAME="cpe:/o:opensuse:tumbleweed:20240801"
`,
    {
      os: 'SUSE',
      os_family: 'Suse',
      osfullname: 'openSUSE Tumbleweed',
      osrelease: '20240801',
      osmajorrelease: 20240801,
      oscodename: 'openSUSE Tumbleweed',
      osfinger: 'openSUSE Tumbleweed-20240801',
      lsb_distrib_codename: 'openSUSE Tumbleweed',
      osarch: 'x86_64',
    },
  ],
  [
    'Arch',
    `
NAME="Arch Linux"
PRETTY_NAME="Arch Linux"
ID=arch
BUILD_ID=rolling
`,
    {
      os: 'Arch',
      os_family: 'Arch',
      osfullname: 'Arch Linux',
      osrelease: '',
      oscodename: 'Arch Linux',
      osfinger: 'Arch Linux-',
      lsb_distrib_codename: 'Arch Linux',
      osarch: 'x86_64',
    },
  ],
  [
    'Alpine 3.20',
    `
NAME="Alpine Linux"
ID=alpine
VERSION_ID=3.20.2
PRETTY_NAME="Alpine Linux v3.20"
`,
    {
      os: 'Alpine',
      os_family: 'Alpine',
      osfullname: 'Alpine Linux',
      osrelease: '3.20.2',
      osmajorrelease: 3,
      oscodename: 'Alpine Linux v3.20',
      osfinger: 'Alpine Linux-3',
      lsb_distrib_codename: 'Alpine Linux v3.20',
      osarch: 'x86_64',
    },
  ],
];

test.each(SYSTEMS)('%s', (_name, osRelease, grains) => {
  expect(plain(distributionGrains(osRelease, PC))).toMatchObject(grains);
  expect(plain(distributionGrains(osRelease.replaceAll('\n', '\r\n').trimEnd(), PC))).toMatchObject(grains);
});

test('a derivative belongs to the family that it is like', () => {
  const grains = distributionGrains('NAME="Kali GNU/Linux"\nID=kali\nID_LIKE=debian', {
    machine: 'aarch64',
    arch: 'arm64',
  });
  expect(plain(grains)).toMatchObject({ os: 'Kali', os_family: 'Debian', osarch: 'arm64' });
});
