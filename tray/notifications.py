"""The words and buttons of each alert."""

from tray import words
from tray.desktop.notices import Button, Notice
from tray.scene import Offer, Scene
from watcher.alerts import Alert
from watcher.state import Status

_NAMED = 4  # sessions in one notification


def notice(scene: Scene, alert: Alert) -> Notice:
    status = alert.statuses[0]
    project, name, title = words.project(status), scene.name(status.label), words.title(status)

    def made(heading: str, body: str, *offers: Offer) -> Notice:
        return Notice(alert.key, heading, body, [Button(*offer) for offer in offers])

    match alert.kind:
        case "usage":
            usage = status.glance.usage
            assert usage
            resets = (
                f"It resets at {words.clock(usage.resets_at, scene.view.now)}. " if usage.resets_at else ""
            )
            return made(
                f"{name} has used {usage.percent:.0f}% of its limit",
                f"{resets}Segue will step in if it stops.",
            )
        case "reset":
            return made(
                f"{name} has quota again", f"{project}: {title}", scene.reopen(status), scene.dismiss(status)
            )
        case "bring-back":
            return made(f"{name} has quota again", f"{project}: {title}", scene.bring_back(status))
        case "woke":
            other = scene.name(scene.view.lineage.out_of(status.key)[-1].target.label)
            stop = [scene.stop(status)] if status.owner and status.owner.sole else []
            body = f"This session was handed to {other}, so two agents may be editing one folder. Stop one of them."
            return made(f"{project}: {name} is working again", body, *stop)
    if len(alert.statuses) > 1:
        lines = [scene.summary(one) for one in alert.statuses[:_NAMED]]
        body = "\n".join([*lines, *["…"] * (len(alert.statuses) > _NAMED), "Resume each from the tray menu."])
        return made(f"{len(alert.statuses)} sessions were interrupted", body, scene.dismiss(*alert.statuses))
    body = "\n".join(
        filter(None, [title, words.reset(status, scene.view.now).replace("reset", "It reset", 1)])
    )
    return made(
        f"{project}: {name}, {words.cause(status)}", body, *_resumes(scene, status), scene.dismiss(status)
    )


def _resumes(scene: Scene, status: Status) -> list[Offer]:
    return [scene.resume(status, target) for target in scene.targets(status) if not target.limit][:2]
