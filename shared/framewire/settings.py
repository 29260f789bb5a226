"""Settings of the stages. Each is also a flag and a FRAMEWIRE_* variable."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """What decides a result."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    domain: str = Field("news", description="A built-in domain (news, radiology) or a domain's folder.")
    models: str | None = Field(None, description="A folder written by `framewire train`, to use instead of ours.")
    window: int = Field(60, ge=1, le=200, description="The longest sentence that is looked for in speech, in words.")
    tokens: bool = Field(False, description="Add tokens, tags and trees to each result.")
    explain: bool = Field(False, description="Add the tree path behind each field.")
