"""The compact index: four bits for every three dimensions, spent where scores are decided.

Text queries vary along few of the directions in which photos do. The vectors are stored in a basis
where queries vary alike in every direction, so that a coordinate's spread is its worth, and each
group of three takes one large coordinate and two small ones.
"""

from collections.abc import Callable
from typing import Any

import faiss
import numpy as np

from searchlite.vectors import Floats, Ids

_GROUP = 3
# Photos are queries too, and so are directions that neither sample shows.
_PHOTO_QUERIES = 0.1
_RIDGE = 0.01


def trained(photos: Floats, texts: Floats) -> Any:
    """An empty index for vectors like `photos`, to be searched with vectors like `texts`."""
    width = photos.shape[1]
    spread = np.cov(photos.T)
    queries = (
        texts.T @ texts / len(texts) + _PHOTO_QUERIES * spread + _RIDGE / width * np.eye(width)
    )
    whitening = np.linalg.cholesky(queries)
    largest_first = np.linalg.eigh(whitening.T @ spread @ whitening)[1][:, ::-1]
    groups = width // _GROUP
    dealt = np.arange(groups * _GROUP).reshape(_GROUP, groups)
    dealt[1:] = dealt[1:, ::-1]
    for_queries = np.linalg.inv(whitening @ largest_first)[dealt.T.ravel()]

    # FAISS applies `transform` to queries. Photos go in by `add`, through its dual.
    transform = faiss.LinearTransform(width, groups * _GROUP, False)
    faiss.copy_array_to_vector(for_queries.astype(np.float32).ravel(), transform.A)
    transform.is_trained = True
    codes = faiss.index_factory(
        groups * _GROUP, f"IDMap,PQ{groups}x4fs", faiss.METRIC_INNER_PRODUCT
    )
    codes.train(photos @ _dual(transform))
    return faiss.IndexPreTransform(transform, codes)


def adder(index: Any) -> Callable[[Floats, Ids], None]:
    dual = _dual(faiss.downcast_VectorTransform(index.chain.at(0)))

    def add(photos: Floats, ids: Ids) -> None:
        index.index.add_with_ids(photos @ dual, ids)
        index.ntotal = index.index.ntotal

    return add


def _dual(transform: Any) -> Floats:
    for_queries = faiss.vector_to_array(transform.A).reshape(transform.d_out, transform.d_in)
    return np.linalg.pinv(for_queries.astype(float)).astype(np.float32)
