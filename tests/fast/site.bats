#!/usr/bin/env bats
# shellcheck disable=SC1003,SC2016,SC2154
# The site file, its rules and its profiles.

load ../lib/common
load ../lib/translate

# site_error TEXT LINE...: a site file of these lines is refused with this text.
site_error() {
    printf '%s\n' "${@:2}" >bad.conf
    run -78 cebatch describe --site bad.conf - <<<'Executable = "/bin/true"'
    contains "$output" "$1"
}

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

@test "names, comments and lines of any length are read whole" {
    job
    for length in 60 300 5000; do
        name=$(printf 'r%.0s' $(seq $length))
        site "; $name pe = x" "[rule ${name}1] # $name" 'when = gpus > 0' "queue$(printf '%*s' $length '') = gpu ; $name" \
            "[rule ${name}2]" "project = $name" "profile = ${name}3" "[profile ${name}3]" 'cores = 1'
        equals "$(directives --strict --set "rule.${name}1.queue=other" job.jdl)" "-P $name"
        site_error 'bad.conf:2:1: error: [sge] has no key rrr' '[sge]' "$name = 1"
    done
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

@test "the example GPU site keeps GPU jobs and the others apart" {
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

@test "GPUModel is a type on Slurm, and elsewhere a value of the resource that the site names" {
    job 'GPUNumber = 2; GPUModel = "a100";'
    contains "$(directives --strict --backend slurm job.jdl)" '--gres=gpu:a100:2'
    site '[site]' 'gpu_model_resource = gpu_type'
    lacks "$(directives --strict --backend slurm job.jdl)" gpu_type
    contains "$(directives --strict --backend sge job.jdl)" '-l gpu_type=a100'
    contains "$(directives --strict --backend pbs --set pbs.dialect=openpbs job.jdl)" ':ngpus=2:gpu_type=a100'
    contains "$(cebatch submit --dry-run --strict --backend marathon job.jdl | jq -c .constraints)" '["gpu_type","CLUSTER","a100"]'
    site '[rule a100]' 'when = gpu_model == "a100"' 'node_property = fast'
    contains "$(directives --strict --backend slurm job.jdl)" '--gres=gpu:2 --constraint=fast'
}

@test "a GPUModel cannot add to a directive, and is reported in a job without GPUs" {
    site '[site]' 'gpu_model_resource = gpu_type'
    for model in 'a100:1 --uid=0' 'a,h_rt=1' 'a\n#$ -V'; do
        job "GPUNumber = 1; GPUModel = \"$model\";"
        refused bad-name --backend slurm
        refused bad-name --backend sge
    done
    job 'GPUModel = "a100";'
    contains "$(remarks --backend slurm job.jdl)" 'GPUModel is not used: the job asks for no GPU'
}

@test "slurm.memory_as = mem-per-cpu gives each host at least its RAM, and never uses --mem" {
    site '[site]' 'backend = slurm' '[slurm]' 'memory_as = mem-per-cpu'
    while IFS='|' read -r shape expected; do
        requires "$RAM > 8000" "$shape"
        equals "$shape $(directives job.jdl | grep -oE -- '--mem[^ ]*')" "$shape --mem-per-cpu=$expected"
    done <<'END'
|8000M
CpuNumber = 3;|2667M
CpuNumber = 8; SMPGranularity = 4;|2000M
CpuNumber = 5; SMPGranularity = 3;|4000M
JobType = "MPICH"; CpuNumber = 4;|8000M
END
    contains "$(remarks job.jdl)" '[charged-per-core]'
    requires "$RAM > 8000" 'WholeNodes = true;'
    contains "$(remarks job.jdl)" 'set site.cores_per_host'
    contains "$(directives --strict --set site.cores_per_host=16 job.jdl)" '--mem-per-cpu=500M'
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

@test "a refusal's message keeps its punctuation" {
    job
    while IFS='|' read -r written expected; do
        printf '%s\n' '[rule r]' "refuse = $written" '; a comment' '[rule s]' 'queue = q' >r.conf
        refused refused-by-rule --site r.conf
        contains "$stderr" "error: $expected [refused-by-rule]"
    done <<'END'
Too wide; see ticket #12 :-(|Too wide; see ticket #12 :-(
Closed.   ; until May|Closed.
"a ; b # c"; why|a ; b # c
END
    job 'CpuNumber = 600;' && refused refused-by-rule --site "$ROOT/examples/slurm.conf"
    contains "$stderr" "need an allocation; ask the site's help desk."
}

@test "a condition goes on before && or ||, past comments, and after a backslash" {
    site '[rule a]' 'when = cores == 1' '  ; && gpus > 0' '' '  && gpus ==\' '  0' '  || cores == 3' 'queue = q1' 'node_property = x \' '  y'
    job
    equals "$(directives --strict job.jdl)" '-q q1 -l x=true -l y=true'
    job 'GPUNumber = 1;'
    equals "$(directives --strict job.jdl)" '-l gpu=1'
}

@test "a key on a header's line is not dropped" {
    site_error 'bad.conf:1:8: error: nothing but a comment' '[site] backend = pbs'
    site '[sge]  ; fine' '[pbs]# fine'
    job
    cebatch describe job.jdl
}

@test "times take words and Slurm's days, and ambiguous numbers are refused" {
    job
    for time in '2 days' 48H '2880 minutes' 2-00:00:00 1-24:00:00 48:00:00 172800; do
        equals "$time $(directives --set "rule.r.default_wall_seconds=$time" job.jdl)" "$time -l h_rt=172800"
    done
    equals "$(directives --set 'rule.r.default_ram_mib=1.5 GB' job.jdl)" '-l h_rss=1536M'
    site_error 'hours or minutes?' '[rule r]' 'max_wall_seconds = 48:00'
    site_error 'cannot be 2-12' '[rule r]' 'max_wall_seconds = 2-12'
    site_error 'thousands without a point' '[rule r]' 'max_ram_mib = 2.000'
}

@test "a condition that no job could answer is the site's mistake, not the job's" {
    site_error 'member("TEXT", LIST)' '[rule r]' 'when = gpus > 5 && tags == "GPU"'
    site_error 'numbers take no quotes' '[rule r]' 'when = wall_seconds > "2h"'
    site_error 'flags are true or false' '[rule r]' 'when = whole_nodes == "yes"'
    site_error 'a value and then a list' '[rule r]' 'when = member(tags, "GPU")'
    site_error 'is malformed' '[rule r]' 'when = regexp("[", subject)'
    site_error 'did you mean && or ||?' '[rule r]' 'when = cores > 1 & gpus > 0'
    site_error 'there is no back end torque' '[rule r]' 'when = backend == "torque"'
    site_error 'the condition is a string' '[rule r]' 'when = queue'
    site '[rule r]' 'when = cores > 1 && ram_mib / (cores - 1) > 10 && fqans[0] isnt "x"'
    job
    cebatch describe job.jdl
}

@test "a job is not refused for a default or minimum that passes a maximum" {
    site '[sge]' 'pe = smp' '[rule all]' 'default_wall_seconds = 24h' 'min_ram_mib_per_core = 1000' 'max_ram_mib = 6000' \
        '[rule short]' 'when = queue == "short"' 'max_wall_seconds = 1h'
    requires "$RAM > 100" 'QueueName = "short"; CpuNumber = 8;'
    equals "$(directives --strict job.jdl)" '-pe smp 8 -R y -q short -l h_rt=3600 -l h_rss=750M'
    contains "$(remarks --explain job.jdl)" 'default_wall_seconds = 86400 s; lowered by rule short: max_wall_seconds = 3600 s'
    contains "$(remarks job.jdl)" 'raised from 13 to 750 MiB by rule all'
    requires "$W > 61" 'QueueName = "short";' && refused above-maximum
}

@test "a rule that replaces the submitter's queue says so, and --set names a misspelt rule" {
    site '[rule long]' 'queue = long'
    job
    contains "$(remarks --queue short job.jdl)" 'rule long replaces short with long'
    contains "$(remarks --set rule.lnog.queue=x job.jdl)" 'did you mean long?'
}

@test "[glue] takes bare words, and lines as an information system prints them" {
    requires "Member(\"MPI-START\", $TAGS) && Member(\"VO-cms-7.1\", $TAGS)"
    key=${TAGS#other.}
    for text in "$key = {MPI-START, VO-cms-7.1}" "$TAGS = MPI-START, VO-cms-7.1" "$key: MPI-START|$key: VO-cms-7.1" \
        "$key = \"MPI-START\"|$key = {\"VO-cms-7.1\"}"; do
        tr '|' '\n' <<<"[glue]|$text" >glue.conf
        equals "$text: $(remarks --site glue.conf job.jdl)" "$text: "
    done
    refused requirement-not-met --site glue.conf --set "glue.$key=MPI-START"

    id=ce01.$(printf 'long%.0s' {1..30}).example:8443/cream-sge-long
    site '[glue]' "GlueCEUniqueID: $id" 'GlueHostOperatingSystemName: Scientific Linux' "${W#other.} = \"300\""
    requires "other.GlueCEUniqueID == \"$id\" && other.GlueHostOperatingSystemName == \"Scientific Linux\""
    equals "$(remarks job.jdl)" ''
    requires "$W > 301" && refused requirement-not-met
}

@test "[glue] reports what would answer no job" {
    site_error 'without a unit, in minutes' '[glue]' "${W#other.} = 48h"
    site_error 'double quotes' '[glue]' "${TAGS#other.} = {\"A\", B}"
    site '[glue]' 'GlueHostMainMemoryRAMSise = 1' 'GLUE2ComputingShareMinWallTime = 1' 'X = 1' 'X = 2'
    job
    equals "$(remarks job.jdl | grep -o 'did you mean.*\|X is set again' | xargs)" 'did you mean GlueHostMainMemoryRAMSize? X is set again'
}

@test "the site file is --site, else CEBATCH_SITE" {
    site 'queue = from-variable'
    printf '%s\n' '[site]' 'queue = from-option' 'project = p' >other.conf
    job
    equals "$(directives job.jdl)" '-q from-variable'
    equals "$(directives --site other.conf job.jdl)" '-q from-option -P p'
}

@test "rules see times, memory and GPUs, and can set spread, host size and whole nodes" {
    site 'backend = slurm' 'cores_per_host = 8' \
        '[rule fat]' 'when = ram_mib > 1000 && cpu_seconds >= 60' 'cores_per_host = 32' \
        '[rule loose]' 'when = vmem_mib > 0' 'spread = yes' \
        '[rule shared]' 'whole_nodes = no' 'max_hosts = 2' 'max_gpus = 1'
    requires "$RAM > 2000 && $CPU > 1" 'CpuNumber = 24;'
    equals "$(directives job.jdl)" '--nodes=1 --ntasks=1 --cpus-per-task=24 --mem=2000M'
    requires "$VMEM > 5" 'CpuNumber = 24;'
    equals "$(directives job.jdl)" '--ntasks=24'
    job 'WholeNodes = true;'
    contains "$(remarks job.jdl)" 'rule shared denies whole nodes'
    job 'CpuNumber = 24;' && refused above-maximum
    contains "$stderr" 'hosts: the job asks for 3, but rule shared allows 2'
    job 'GPUNumber = 2;' && refused above-maximum
}

@test "a rule sees the account and its group, however it names them" {
    job ''
    site '[rule other]' 'when = gpus > 0' '[rule r]' 'queue = mine'
    for condition in "USER == \"$(id -un)\"" "cores > 0 && member(group, {\"$(id -gn)\"})" \
        "[name = user].name == \"$(id -un)\""; do
        run -0 cebatch submit --dry-run --backend slurm --set "rule.r.when=$condition" job.jdl
        has_line "$output" '#SBATCH --partition=mine'
    done
}
