// Each entry is English, then Korean.
const WORDS = {
  search: ["Search", "검색"],
  searchHint: ["Search your photos", "사진 검색"],
  byPhoto: ["By photo", "사진으로"],
  drop: ["Drop a photo to find ones like it", "사진을 놓으면 비슷한 사진을 찾아요"],
  newest: ["Newest photos", "최근 사진"],
  undated: ["No date", "날짜 없음"],
  folder: ["Folder", "폴더"],
  allFolders: ["All folders", "모든 폴더"],
  after: ["From", "시작"],
  before: ["Before", "이전"],
  order: ["Order", "정렬"],
  bestFirst: ["Best first", "관련도순"],
  newestFirst: ["Newest first", "최신순"],
  matches: ["Matches", "찾은 사진"],
  weak: ["Nearest others", "그 밖의 가까운 사진"],
  weakHint: ["weak matches", "관련성 낮음"],
  noMatch: ["Nothing matches", "맞는 사진이 없어요"],
  noMatchHint: ["Try other words, or loosen the filters.", "다른 말로 찾거나 필터를 줄여 보세요."],
  empty: ["No photos yet", "아직 사진이 없어요"],
  emptyHint: ["Add a folder in a terminal, and they will appear here.", "터미널에서 폴더를 추가하면 여기에 나타나요."],
  failed: ["That did not work", "문제가 생겼어요"],
  unreachable: ["searchlite is not running. Start it with: searchlite serve", "searchlite가 꺼져 있어요. searchlite serve로 다시 시작하세요."],
  oldToken: ["Open the address that searchlite serve printed.", "searchlite serve가 알려 준 주소로 열어 주세요."],
  retry: ["Try again", "다시 시도"],
  duplicates: ["Duplicates", "중복 사진"],
  noDuplicates: ["No duplicates", "중복 사진이 없어요"],
  identical: ["Identical files", "똑같은 파일"],
  near: ["Near-duplicates", "거의 같은 사진"],
  keep: ["Keep", "남길 파일"],
  frees: ["deleting the others frees {}", "나머지를 지우면 {} 확보"],
  caption: ["caption", "설명 일치"],
  name: ["name", "이름 일치"],
  offline: ["offline", "오프라인"],
  select: ["Select {}", "{} 선택"],
  selected: ["{} selected", "{}장 선택"],
  deselect: ["Clear the selection", "선택 해제"],
  nameHint: ["A name or caption", "이름이나 설명"],
  train: ["Train", "학습"],
  captionOnly: ["Caption only", "설명만 저장"],
  training: ["Learning “{}”…", "“{}” 배우는 중…"],
  learned: ["Learned “{}”.", "“{}” 학습을 마쳤어요."],
  notBetter: ["Caption saved. Training made results worse, so it is not used.", "설명은 저장했어요. 학습 결과가 더 나빠서 적용하지 않았어요."],
  saved: ["Caption saved.", "설명을 저장했어요."],
  undo: ["Undo", "되돌리기"],
  undone: ["Undone.", "되돌렸어요."],
  largeView: ["Large view", "크게 보기"],
  close: ["Close", "닫기"],
  previous: ["Previous", "이전"],
  next: ["Next", "다음"],
  moreLike: ["More like this", "비슷한 사진"],
  lessLike: ["Less like this", "이런 사진 빼기"],
  sameFolder: ["This folder", "이 폴더"],
  download: ["Download", "원본 받기"],
  taken: ["Date", "날짜"],
  camera: ["Camera", "카메라"],
  size: ["Size", "크기"],
  place: ["Place", "위치"],
  path: ["File", "파일"],
  captions: ["Captions", "설명"],
  nearestCaptions: ["Nearest captions", "가까운 설명"],
};

const language = navigator.language.startsWith("ko") ? "ko" : "en";

export const word = (key, filling = "") => WORDS[key][+(language === "ko")].replace("{}", () => filling);
export const moment = (time, format) => new Date(time).toLocaleString(language, format);
export const bytes = (count) => (count < 1e6 ? `${Math.ceil(count / 1e3)} kB` : `${(count / 1e6).toFixed(1)} MB`);
export const lastName = (path) => path.split(/[\\/]/).at(-1);

export function translatePage() {
  document.documentElement.lang = language;
  document.body.dataset.drop = word("drop");
  for (const node of document.querySelectorAll("[data-text], [data-label]")) {
    const { text, label, hint } = node.dataset;
    if (text) node.textContent = word(text);
    if (label) node.ariaLabel = word(label);
    if (hint) node.placeholder = word(hint);
  }
}
