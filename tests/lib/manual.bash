# shellcheck shell=bash disable=SC2154
# The site of docs/README.md, on the hosts of tools/hosts-up. It loads after hosts.bash.

# All that a page may write to becomes ce's own, and cebatch is installed there.
build_example_site() {
    local host
    cp -R "$ROOT/examples" "$ROOT/cron/schedule" "$HOSTS/build"
    for host in ce wn1 wn2 wn3; do
        on "$host" bash -e <<'END'
uid=21710
for name in atlas001 cms001 tomcat; do
    sed -i "/^$name:/d" /etc/{passwd,group,shadow}
    echo "$name:x:$((++uid)):$uid::/home/$name:/bin/bash" >>/etc/passwd
    echo "$name:x:$uid:" >>/etc/group
    echo "$name:*:::::::" >>/etc/shadow
    install -d -o $uid -g $uid "/home/$name"
done
# All hosts share the machine's cores.
mkdir -p /etc/openmpi
echo 'hwloc_base_binding_policy = none' >>/etc/openmpi/openmpi-mca-params.conf
END
    done
    on ce bash -e -s "$HOSTS" <<'END'
for path in /var /usr/local; do
    layer=$1/ce/layers/${path##*/}
    mkdir "$layer" "$layer.work"
    mount -t overlay -o "lowerdir=$path,upperdir=$layer,workdir=$layer.work" overlay "$path"
done
mkdir -p /home/root /usr/local/share/{cebatch,doc/cebatch}
rm -rf /usr/local/bin/cebatch /usr/local/libexec/cebatch
cp -a "$1"/build/{bin,libexec} /usr/local
cp -R "$1/build/examples" /usr/local/share/doc/cebatch
cp -R "$1/build/schedule" /usr/local/share/cebatch
chmod -R a+rX /usr/local/{bin/cebatch,libexec/cebatch,share/cebatch,share/doc/cebatch}
# Debian's commands on PATH are slow shell wrappers around these.
ln -sf /usr/lib/gridengine/q* /usr/local/bin

cd /tmp
PATH=/usr/local/bin:$PATH
{ qconf -sc && echo 'gpu gpu INT <= YES JOB 0 0'; } >object && qconf -Mc object
qconf -aattr exechost complex_values gpu=2 wn3
qconf -sq all.q | sed -e 's/^qname .*/qname gpu.q/' -e 's/^hostlist .*/hostlist wn3/' -e 's/^seq_no .*/seq_no 1/' >object
qconf -Aq object
qconf -dattr queue hostlist wn3 all.q
qconf -ssconf | sed 's/^queue_sort_method .*/queue_sort_method seqno/' >object && qconf -Msconf object

# A grid site's trust. No page brings a proxy, so it need only be there.
mkdir -p /etc/grid-security/{certificates,vomsdir/atlas}
touch /etc/grid-security/certificates/ca.pem /etc/grid-security/vomsdir/atlas/voms.lsc
END
}

# What the last page left goes. Nothing is removed unless /var is ce's own.
clear_example_site() {
    on ce bash -e <<'END'
findmnt --types overlay /var >/dev/null
qdel -u '*' >/dev/null || true
rm -rf /etc/cebatch /etc/blah.config /etc/{sudoers.d,cron.d}/cebatch /var/{lib,spool}/cebatch* /srv/{cebatch,cream_sandbox}
: >/srv/gridengine/default/common/accounting
find /home -mindepth 2 -delete
END
    eventually 60 has_no_jobs
}

has_no_jobs() {
    [[ -z $(on ce qstat -u '*') ]]
}

# The site as the tutorial leaves it.
install_site_file() {
    on ce bash -ec 'mkdir -p /etc/cebatch/site.conf.d; cebatch init >/tmp/draft 2>/dev/null; mv /tmp/draft /etc/cebatch/site.conf'
}

# The site as the how-to on accounts leaves it.
open_to_accounts() {
    install_site_file
    on ce bash -e <<'END'
install -d -m 1777 /var/lib/cebatch /srv/cebatch
printf '%s\n' '[site]' 'state_dir = /var/lib/cebatch' 'spool_dir = /srv/cebatch' >/etc/cebatch/site.conf.d/accounts.conf
END
}

# install_blah_config LINE...: that of a site which runs BLAH today.
install_blah_config() {
    printf '%s\n' supported_lrms=sge sge_rootpath=/srv/gridengine sge_cellname=default \
        'export SGE_QMASTER_PORT=6444' blah_shared_directories=/srv "$@" | on ce tee /etc/blah.config >/dev/null
}

# follow PAGE
follow() {
    python3 "$ROOT/tests/lib/follow_page.py" "$HOSTS" "$ROOT/docs/$1" 3>&-
}
