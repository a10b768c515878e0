"""Opens a video, and decodes as few of its frames as will show all its scenes."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias

import av
from av import Packet, VideoFrame, VideoStream
from av.container import InputContainer

from searchlite import machine
from searchlite.errors import UnreadablePhoto
from searchlite.formats.kinds import LARGE_PIXELS, MAX_VIDEO_HOURS
from searchlite.formats.original import Original

# FFmpeg also reads playlists and scripts, which name other files and addresses.
_ONE_FILE_ONLY = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf",
    "protocol_whitelist": "none",
}
# Seconds between samples, at most. A scene of three is never stepped over.
_GAP = 2.5
# A key frame decodes alone. It serves as a sample unless it comes sooner than this after the last.
_LEAST_GAP = 0.5
_MOST_HELD = 2000  # packets, should their times be nonsense
_IDR_UNITS: dict[str, Callable[[int], bool]] = {
    "h264": lambda header: header & 0x1F == 5,
    "hevc": lambda header: header >> 1 in (19, 20),
}
_THREADS = min(4, machine.cores())

Coded: TypeAlias = "Packet[VideoStream] | None"  # None ends a run, and empties the decoder


@dataclass(frozen=True)
class Video:
    container: InputContainer
    stream: VideoStream

    @property
    def duration(self) -> float | None:
        if self.stream.duration and self.stream.time_base:
            return float(self.stream.duration * self.stream.time_base)
        return self.container.duration / av.time_base if self.container.duration else None

    def samples(self) -> Iterator[tuple[float, VideoFrame]]:
        """Each with its seconds from the start."""
        wanted, last = deque[float](), None
        for packets, moment in self._runs():
            wanted += [] if moment is None else [moment]
            for last in self._decoded(packets):
                if wanted and (time := self._seconds(last.pts, wanted[0])) >= wanted[0]:
                    while wanted and wanted[0] <= time:
                        wanted.popleft()
                    yield time, last
            if packets[-1] is None:
                if wanted and last:  # the very frame was among those passed over
                    yield self._seconds(last.pts, wanted[0]), last
                wanted, last = deque(), None

    def frame_at(self, seconds: float) -> VideoFrame | None:
        """Or the last one before, if the file ends sooner."""
        last = None
        # A transport stream has no index, so a seek may land past the key frame.
        for lead in (0, 4, 30, seconds + 86400):
            ticks = (self.stream.start_time or 0) + (seconds - lead) / (self.stream.time_base or 1)
            with suppress(av.FFmpegError):
                self.container.seek(max(0, int(ticks)), stream=self.stream)
            for frame in (f for packet in self._packets() for f in self._decoded([packet])):
                if (time := self._seconds(frame.pts, seconds)) >= seconds - 1e-3:
                    if last or time < seconds + _LEAST_GAP or lead > seconds:
                        return frame
                    break
                last = frame
            if last:
                break
        return last

    def _runs(self) -> Iterator[tuple[list[Coded], float | None]]:
        """Packets to decode, and the moment to take from them."""
        held: list[Coded] = []  # not decoded yet
        sampled, time, step = -_GAP, 0.0, 1 / float(self.stream.average_rate or 30)
        key, in_run = None, False  # the time of held's key frame; frames after one were decoded
        for packet in self._packets():
            before, time = time, self._seconds(packet.pts if packet else None, time + step)
            # Near the end, too, or a last short scene would be missed.
            overdue = time > sampled + _GAP if packet else before > sampled + 2 * _LEAST_GAP
            # An interlaced key frame's second half is the packet after it.
            whole = not packet or packet.is_keyframe or len(held) > 2
            if held and whole and (overdue or len(held) > _MOST_HELD):
                if key is None or key < sampled + _LEAST_GAP:
                    yield held, (sampled := before)
                    held, in_run = [], True
                elif held[0]:  # left in the decoder, several such decode side by side
                    yield [held.pop(0)], (sampled := key)
                else:
                    yield [*held[:3], None], (sampled := key)
                key = None
            if packet is None or time > MAX_VIDEO_HOURS * 3600:
                break
            if packet.is_keyframe:
                if in_run:
                    yield [None], None
                held, key, in_run = [] if self._starts_afresh(packet) else [None], time, False
            held.append(packet)
        yield [None], None

    def _starts_afresh(self, packet: "Packet[VideoStream]") -> bool:
        """Whether it is an IDR picture, after which a decoder remembers nothing."""
        codec = self.stream.cctx
        if codec.name not in _IDR_UNITS or (codec.extradata or b"")[:1] != b"\1":
            return False
        data, at = memoryview(packet), 0
        while at + 4 < len(data):  # each unit has its length before it
            if _IDR_UNITS[codec.name](data[at + 4]):
                return True
            at += 4 + int.from_bytes(data[at : at + 4])
        return False

    def _packets(self) -> Iterator[Coded]:
        with suppress(av.FFmpegError):  # cut off here
            yield from (packet for packet in self.container.demux(self.stream) if packet.size)
        yield None

    def _decoded(self, packets: list[Coded]) -> Iterator[VideoFrame]:
        for packet in packets:
            with suppress(av.FFmpegError):  # later frames may be sound
                yield from self.stream.decode(packet)
            if packet is None:
                self.stream.cctx.flush_buffers()

    def _seconds(self, ticks: int | None, otherwise: float) -> float:
        if ticks is None or not self.stream.time_base:
            return otherwise
        return max(0, float((ticks - (self.stream.start_time or 0)) * self.stream.time_base))


@contextmanager
def opened(original: Original) -> Iterator[Video]:
    with original.opened() as file:
        try:
            container = av.open(file, "r", container_options=_ONE_FILE_ONLY)
        except (av.FFmpegError, OSError):
            raise UnreadablePhoto(
                "damaged, cut off before its index, or not in a supported video format"
            ) from None
        with container:
            moving = [
                s for s in container.streams.video if not s.disposition & s.disposition.attached_pic
            ]
            if not moving or not moving[0].cctx:
                raise UnreadablePhoto("it holds no video that can be decoded")
            video = Video(container, moving[0])
            if (video.duration or 0) > MAX_VIDEO_HOURS * 3600:
                raise UnreadablePhoto(f"longer than the limit of {MAX_VIDEO_HOURS} hours")
            codec = video.stream.cctx
            codec.thread_type, codec.thread_count = "AUTO", _THREADS
            # No other frame is built on those that are left out.
            codec.skip_frame = "NONREF"
            codec.options = {"max_pixels": str(LARGE_PIXELS)}
            yield video
