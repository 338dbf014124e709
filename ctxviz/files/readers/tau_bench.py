"""tau-bench's results: a list of runs, each with its chat under `traj`. No usage or model is logged."""

from ctxviz.chat import Chat, Json
from ctxviz.files import message_lists
from ctxviz.files.json_values import as_id, as_list
from ctxviz.files.loaded import Reading

NAME = "tau-bench results"


def matches(record: Json) -> bool:
    return "task_id" in record and message_lists.is_list(record.get("traj"))


def read(records: list[Json], reading: Reading) -> None:
    for number, run in enumerate(records, 1):
        title = f"Task {as_id(run.get('task_id'))}"
        title += f", trial {as_id(run['trial'])}" if "trial" in run else ""
        title += f", reward {reward:g}" if (reward := run.get("reward")) in (0, 1) else ""
        with reading.attempt("run", number, title):
            messages = message_lists.read_list(as_list(run.get("traj")), reading)[1]
            reading.add(Chat(tuple(messages), title=title), NAME)
