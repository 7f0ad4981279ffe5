#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# The site file, its rules and its profiles.

load lib/common
load lib/translate

@test "a site file as editors save it gives the same directives" {
    cp "$ROOT/examples/hello.jdl" job.jdl
    cp "$ROOT/examples/gridengine.conf" clean.conf
    expected=$(directives --site clean.conf job.jdl)
    equals "$expected" '-pe smp 4 -R y -l h_rt=1860 -l h_rss=2000M'
    { printf '\xef\xbb\xbf'; sed 's/$/\r/' clean.conf; } >windows.conf
    sed 's/^/\t  /; s/ ; / # /' clean.conf >indented.conf
    sed 's/^pe = smp/PE="smp"/; s/^\[sge\]/[ SGE ]/' clean.conf >spelling.conf
    iconv -f UTF-8 -t UTF-16 windows.conf >wide.conf
    for file in windows indented spelling wide; do
        equals "$(directives --site $file.conf job.jdl)" "$expected"
    done
}

@test "conditions and lists may stand in quotes, like any value" {
    site '[glue]' "${TAGS#other.} = \"{\"A\", \"B\"}\"" '[rule a]' 'when = "member("A", tags)"' 'queue = "q1"' \
        '[rule b]' 'when = "q1" == queue && queue != "x"' 'project = p' '[rule c]' 'when = "queue == \"q1\""' 'node_property = n'
    requires "Member(\"A\", $TAGS)"
    equals "$(directives --strict job.jdl)" '-q q1 -P p -l n=true'
}

@test "long values are whole, and lists and conditions may span lines" {
    site '[glue]' "${TAGS#other.} = {$(seq -f '"TAG-%g",' -s ' ' 200)" '    "LAST"}  ; comment' \
        '[rule a]' 'when = cores == 1 &&   ; why' '       gpus == 0' 'queue = q1'
    requires "Member(\"LAST\", $TAGS) && Member(\"TAG-200\", $TAGS)"
    equals "$(directives --strict job.jdl)" '-q q1'
}

@test "every mistake in a site file is located" {
    printf '%s\n' 'pe = smp' '[site]' 'cores_per_hots = 8' 'memory = node' 'just words' '[sgee]' 'pe = a' '[sge]' 'pe = a b' \
        '[rule r]' 'when = gpu > 0' 'max_ram = 5' 'profile = huge' '[rule]' 'queue = q' >bad.conf
    job
    run -78 cebatch describe --site bad.conf job.jdl
    equals "$(grep -o '^bad.conf:[0-9]*' <<<"$output" | cut -d : -f 2 | sort -n | xargs)" '1 3 4 5 6 9 11 12 13 14'
    for hint in 'did you mean cores_per_host?' 'it takes one of host, core' 'did you mean [sge]?' 'did you mean gpus?' 'did you mean max_ram_mib?'; do
        contains "$output" "$hint"
    done
}

@test "--set overrides any key, and its mistakes are located too" {
    site '[sge]' 'pe = smp' '[rule r]' 'queue = a'
    job 'CpuNumber = 2;'
    equals "$(directives --set sge.pe=other --set rule.r.queue=b job.jdl)" '-pe other 2 -R y -q b'
    run -78 cebatch describe --set sge.limit=soft job.jdl
    contains "$output" '--set:1:5: error: [sge] has no key limit'
    run -78 cebatch describe --set site.format=2 job.jdl
}

@test "the GPU site of the examples" {
    conf=(--site "$ROOT/examples/torque-gpu.conf" --strict)
    job 'GPUNumber = 1;'
    equals "$(directives "${conf[@]}" job.jdl)" '-l nodes=1:ppn=8:GPU -W x=NACCESSPOLICY:SINGLEJOB -l walltime=24:00:00 -q GPU'
    contains "$(remarks "${conf[@]}" --explain job.jdl)" 'GPU by rule gpu'
    job 'CpuNumber = 2;'
    equals "$(directives "${conf[@]}" job.jdl)" '-l nodes=1:ppn=2:nonGPU -l walltime=24:00:00'
}

@test "every example site file translates the example job" {
    for file in "$ROOT"/examples/*.conf; do
        cebatch submit --dry-run --site "$file" "$ROOT/examples/hello.jdl" >/dev/null
    done
}

@test "defaults fill gaps, minima raise, and maxima refuse with both numbers" {
    site '[rule all]' 'default_wall_seconds = 2h' 'min_ram_mib = 2G' 'max_ram_mib_per_core = 4000' 'max_cores = 8' 'max_wall_seconds = 48:00:00'
    requires "$RAM > 100"
    equals "$(directives job.jdl)" '-l h_rt=7200 -l h_rss=2048M'
    contains "$(remarks --explain job.jdl)" 'the job asks for 100 MiB; rule all: min_ram_mib = 2048 MiB'
    contains "$(remarks --explain job.jdl)" 'rule all: default_wall_seconds = 7200 s'
    requires "$W > 3000" && refused above-maximum
    contains "$stderr" 'asks for 180000 s, but rule all allows 172800 s'
    requires "$RAM > 8002" 'CpuNumber = 2;' && refused above-maximum
    job 'CpuNumber = 9;' && refused above-maximum
}

@test "rules apply in order: a later one sees, and may replace, what an earlier one set" {
    site '[rule all]' 'default_wall_seconds = 1h' 'max_wall_seconds = 2h' 'project = p1' \
        '[rule cms]' 'when = vo == "cms"' 'default_wall_seconds = 5h' 'max_wall_seconds = 9h' 'project = p2' \
        '[rule long]' 'when = wall_seconds > 3600' 'queue = long' 'reservation = yes' 'directive = #$ -l scratch=1' 'directive = -p -5'
    job
    equals "$(directives job.jdl)" '-P p1 -l h_rt=3600'
    job 'VirtualOrganisation = "CMS"; QueueName = "short";'
    equals "$(directives job.jdl)" '-R y -q long -P p2 -l h_rt=18000 -l scratch=1 -p -5'
    contains "$(remarks job.jdl)" 'rule long replaces short with long'
}

@test "a rule can choose the PE, a property and no reservation, or refuse" {
    site '[rule mpi]' 'when = member("OPENMPI", tags)' 'pe = orte' 'node_property = ib' 'reservation = no' \
        '[rule no-lhcb]' 'when = vo == "lhcb"' 'refuse = LHCb has moved to ce02.'
    requires "Member(\"OPENMPI\", $TAGS)" 'CpuNumber = 4;'
    equals "$(directives job.jdl)" '-pe orte 4 -R n -l ib=true'
    contains "$(directives --backend slurm job.jdl)" '--constraint=ib'
    contains "$(directives --backend pbs --set pbs.dialect=openpbs job.jdl)" 'ncpus=4:ib=true'
    job 'VirtualOrganisation = "lhcb";' && refused refused-by-rule
    contains "$stderr" 'LHCb has moved to ce02.'
}

@test "GPUModel is reported unless a rule uses it" {
    job 'GPUNumber = 1; GPUModel = "A100";'
    contains "$(remarks job.jdl)" 'GPUModel is not used'
    site '[rule a100]' 'when = gpu_model == "A100"' 'node_property = a100'
    equals "$(directives --strict job.jdl)" '-l a100=true -l gpu=1'
}

@test "a profile gives its size, by option or by rule, and refuses a larger request" {
    site '[sge]' 'pe = smp' '[profile large]' 'cores = 16' 'ram_mib = 32768' 'wall_seconds = 1h' '[rule big]' 'when = queue == "big"' 'profile = large'
    requires "$W > 10"
    equals "$(directives --profile large job.jdl)" '-pe smp 16 -R y -l h_rt=3600 -l h_rss=2048M'
    contains "$(remarks --explain --queue big job.jdl)" 'profile large (rule big): ram_mib = 32768 MiB'
    refused unknown-profile --profile huge
    requires "$RAM > 40000" && refused above-maximum --profile large
    contains "$stderr" 'asks for 40000 MiB, but profile large allows 32768 MiB'
}

@test "BatchSystem chooses only among enabled back ends, and never local" {
    job 'BatchSystem = "slurm";' && refused backend-not-enabled
    site 'backends = slurm, local'
    contains "$(directives job.jdl)" '--nodes=1'
    job 'BatchSystem = "local";' && refused backend-not-enabled
}
