"""The colour matrices that FFmpeg's scaler refuses, by their numbers in ITU-T H.273."""

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange

BT709, UNSTATED, BT601, YCGCO, BT2020, BT2020_CONSTANT, ICTCP = 1, 2, 6, 8, 9, 10, 14
SCALABLE = (0, BT709, UNSTATED, 4, 5, BT601, 7, BT2020)
ICTCP_TO_LMS = np.linalg.inv(np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096)
LMS_TO_RGB = np.linalg.inv(np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096)
TO_RGB = {
    YCGCO: np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]]),
    # The second step belongs in linear light. Without that, greys are exact and strong colours are near.
    ICTCP: LMS_TO_RGB @ ICTCP_TO_LMS,
}
# Black, the span of brightness and the span of colour, in 16 bits.
LIMITED_RANGE, FULL_RANGE = (16 << 8, 219 << 8, 224 << 8), (0, 0xFFFF, 0xFFFF)


def relabelled(frame: VideoFrame) -> VideoFrame:
    """The same frame, under the nearest matrix that can be scaled. Good enough for comparing frames."""
    if frame.colorspace not in SCALABLE:
        frame.colorspace = BT2020 if frame.colorspace == BT2020_CONSTANT else UNSTATED
    return frame


def convertible(frame: VideoFrame) -> VideoFrame:
    """A frame that the scaler can take, with the right colours."""
    matrix = TO_RGB.get(frame.colorspace)
    if matrix is None:
        return relabelled(frame)
    stated = frame.colorspace
    deep = relabelled(frame).reformat(
        format="yuv444p16le", src_color_range=frame.color_range, dst_color_range=frame.color_range, threads=1
    )
    frame.colorspace = stated
    black, brightness, colour = FULL_RANGE if frame.color_range == ColorRange.JPEG else LIMITED_RANGE
    scaled = matrix * 0xFFFF / (brightness, colour, colour)
    offset = -scaled @ (black, 0x8000, 0x8000)
    rgb = VideoFrame.from_ndarray(
        cv2.transform(deep.to_ndarray(), np.column_stack([scaled, offset])).astype(np.uint16), "rgb48le"
    )
    rgb.color_trc, rgb.color_primaries = frame.color_trc, frame.color_primaries
    return rgb
