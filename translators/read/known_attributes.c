#include "translators/read/known_attributes.h"

#include <stddef.h>
#include <strings.h>

#define APPLIED(name, help) \
	{ \
		name, ATTRIBUTE_APPLIED, help \
	}
#define INHERITED(name, help) \
	{ \
		name, ATTRIBUTE_INHERITED, help \
	}
#define NOT_BUILT(name, help) \
	{ \
		name, ATTRIBUTE_NOT_BUILT, help \
	}
#define BROKER(name) \
	{ \
		name, ATTRIBUTE_BROKER, NULL \
	}

const struct known_attribute known_attributes[] = {
	APPLIED(
	    "Executable", "The program: a path on the node, or a file of InputSandbox. Required."),
	APPLIED("Arguments", "Split by shell quoting rules."),
	APPLIED("StdInput", "A file of InputSandbox, or a path on the node."),
	APPLIED("StdOutput", "A path in the working directory. Default: discarded."),
	APPLIED("StdError", "Likewise. The same name as StdOutput merges the streams."),
	INHERITED("Environment", "A list of NAME=value."),
	INHERITED("MWVersion", "Becomes EDG_MW_VERSION in the environment."),
	APPLIED("Prologue", "Runs before the program; if it fails, the job does."),
	APPLIED("PrologueArguments", "As Arguments."),
	APPLIED("Epilogue",
	    "Runs after the program, whatever its exit code; if it fails, the job does."),
	APPLIED("EpilogueArguments", "As Arguments."),
	INHERITED("InputSandbox", "Paths, patterns or URIs to fetch into the working directory."),
	INHERITED("InputSandboxBaseURI", "Makes the relative entries of InputSandbox remote."),
	APPLIED("OutputSandbox", "Files or patterns to save from the working directory."),
	APPLIED("OutputSandboxDestURI", "One destination for each entry of OutputSandbox."),
	INHERITED("OutputSandboxBaseDestURI", "One directory for them all."),
	INHERITED("CERequirements", "Time, memory and software."),
	INHERITED("Requirements", "For brokers; applied only with site.use_requirements."),
	APPLIED("CpuNumber", "Cores in all."),
	APPLIED("NodeNumber", "An old name for CpuNumber: cores, not hosts."),
	APPLIED("SMPGranularity", "Cores on each host."),
	APPLIED("HostNumber", "Hosts."),
	APPLIED("WholeNodes", "Exclusive hosts."),
	APPLIED("GPUNumber", "GPUs on each host."),
	APPLIED("GPUModel",
	    "The type of GPU on Slurm. Elsewhere it needs site.gpu_model_resource, or a rule that "
	    "tests gpu_model."),
	APPLIED("Type", "Job or Collection. A DAG is refused."),
	APPLIED("JobType", "Normal, MPICH (or MPI) or Parametric."),
	APPLIED("JobName", "The name in the scheduler, changed only as far as that demands."),
	APPLIED("NodeName", "The name of a collection's node."),
	INHERITED("QueueName", "The queue or partition."),
	INHERITED("BatchSystem", "Chooses among the back ends that the site has enabled."),
	INHERITED("BatchProject", "The project or account."),
	INHERITED("VirtualOrganisation", "The VO that the job claims, for site rules."),
	APPLIED("Parameters", "An array's values: a list, or an exclusive upper bound."),
	APPLIED(
	    "ParameterStart", "The first value, or the first position in the list. Default: 0."),
	APPLIED("ParameterStep", "The step between them. Default: 1."),
	APPLIED("Nodes", "The jobs of a collection."),
	APPLIED("File", "The JDL file of a collection's node."),

	NOT_BUILT("PerusalFileEnable", "growing files are not uploaded while the job runs"),
	NOT_BUILT("PerusalTimeInterval", "growing files are not uploaded while the job runs"),
	NOT_BUILT("PerusalFilesDestURI", "growing files are not uploaded while the job runs"),
	NOT_BUILT("PerusalListFileURI", "growing files are not uploaded while the job runs"),
	NOT_BUILT(
	    "OutputData", "files are not catalogued; list them in OutputSandbox to keep them"),
	NOT_BUILT("MICNumber", "Xeon Phi cards are not requested"),
	NOT_BUILT("GPUMode", "the compute mode is left as the node has it"),
	NOT_BUILT("CPUTime", "this is DIRAC's; ask for GlueCEPolicyMaxCPUTime in CERequirements"),
	NOT_BUILT("NumberOfProcessors", "this is DIRAC's; ask for cores with CpuNumber"),

	BROKER("Rank"),
	BROKER("DefaultRank"),
	BROKER("FuzzyRank"),
	BROKER("RetryCount"),
	BROKER("ShallowRetryCount"),
	BROKER("DefaultNodeRetryCount"),
	BROKER("DefaultNodeShallowRetryCount"),
	BROKER("ExpiryTime"),
	BROKER("SubmitTo"),
	BROKER("InputData"),
	BROKER("DataRequirements"),
	BROKER("DataAccessProtocol"),
	BROKER("DataCatalog"),
	BROKER("DataCatalogType"),
	BROKER("StorageIndex"),
	BROKER("OutputSE"),
	BROKER("UserTags"),
	BROKER("AllowZippedISB"),
	BROKER("ZippedISB"),
	BROKER("ShortDeadlineJob"),
	BROKER("NodesCollocation"),
	BROKER("SignificantAttributes"),
	BROKER("MyProxyServer"),
	BROKER("LBAddress"),
	BROKER("LB_sequence_code"),
	BROKER("edg_jobid"),
	BROKER("ReallyRunningToken"),
	BROKER("HLRLocation"),
	BROKER("MaxOutputSandboxSize"),
	BROKER("WMSHostname"),
	BROKER("WMPInputSandboxBaseURI"),
	BROKER("InputSandboxPath"),
	BROKER("OutputSandboxPath"),
	BROKER("CertificateSubject"),
	BROKER("X509UserProxy"),
	BROKER("GlobusResourceContactString"),
	BROKER("LRMS_type"),
	BROKER("ce_id"),
	BROKER("node_type"),
	BROKER("JobProvenance"),
	{ 0 },
};

const struct known_attribute *known_attribute_find(const char *name)
{
	for (const struct known_attribute *row = known_attributes; row->name; row++)
		if ((*row->name | 0x20) == (*name | 0x20) && strcasecmp(row->name, name) == 0)
			return row;
	return NULL;
}
