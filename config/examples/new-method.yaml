# Test another classifier against the papers'. Any scikit-learn classifier joins by its import path.
# To use a file of your own, add an entry such as {path: wine.csv, target: quality} to `datasets`.

study: new-method
analyses: [comparison]
datasets: [sklearn-wine, rule-tic-tac-toe, rule-monks-1]
repeats: 3
learners:
  boosted stumps:
    class: sklearn.ensemble.AdaBoostClassifier
    parameters: {n_estimators: 30}
  six leaves at most:
    class: treevo.ParetoTreeClassifier
    parameters: {max_leaves: 6}
  # null drops a learner of the default study.
  CART: null
  semantic GP: null
