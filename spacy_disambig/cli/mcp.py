"""`spacy-disambig mcp`."""

from spacy_disambig.cli.options import PipelineOptions, WorldArgument
from spacy_disambig.errors import DisambigError, install_advice


def mcp(world: WorldArgument, pipeline: PipelineOptions) -> None:
    """Give an agent read-only tools for a world, over the Model Context Protocol on standard input and output.

    Example: spacy-disambig mcp corpus/town/world.json
    """
    try:
        from spacy_disambig.agents.mcp_server import make_server
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise DisambigError(f"This command needs the MCP SDK. {install_advice('mcp', repr('mcp>=2,<3'))}") from None
    make_server(pipeline.load(world)).run("stdio")
