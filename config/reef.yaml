# The training recipe of the shipped `reef`; docs/classifier.md says how to cut its crops.
# It is not a deployment file.
species:
  - Abudefduf vaigiensis
  - Acanthurus nigrofuscus
  - Amphiprion clarkii
  - Canthigaster valentini
  - Chaetodon lunulatus
  - Chaetodon trifascialis
  - Chromis chrysura
  - Dascyllus aruanus
  - Dascyllus reticulatus
  - Hemigymnus fasciatus
  - Lutjanus fulvus
  - Myripristis kuntee
  - Neoglyphidodon nigroris
  - Neoniphon sammara
  - Pempheris vanicolensis
  - Plectroglyphidodon dickii
  - Pomacentrus moluccensis
  - Zebrasoma scopas
start: none
balance: 0.45
emphasis: {not fish: 1.6, Neoglyphidodon nigroris: 1.5, Dascyllus reticulatus: 1.3}
max_crops_a_class: 8000
batch: 128
learning_rate: 0.01
steps: 60000
rounds: 60
patience: 60
trained_on:
  - >-
    fish4knowledge: P. X. Huang, B. J. Boom and R. B. Fisher; Boom, Huang, He and Fisher, ICPR
    2012. (c) 2013 Robert Fisher. The original data are available from homepages.inf.ed.ac.uk/rbf/Fish4Knowledge/GROUNDTRUTH/RECOG.
    They may be copied, used, modified and distributed for any purpose with this notice, source
    and citation; no warranty.
  - >-
    fishclef2015: Joly et al., LifeCLEF 2015. A public download with a request to cite; no licence
    stated.
  - >-
    deepfish: Saleh et al., Scientific Reports 10:14671, 2020 (images; the authors' repository
    is MIT); boxes matching Muksit et al., Ecological Informatics 72:101847, 2022 (terms not stated).
  - >-
    kelp: uploaded by the Roboflow user g18l5754 as CC BY 4.0; probably Kalhagen and Olsen, University
    of Agder, 2020, whose own terms are unknown.
  - >-
    aquarium: Roboflow, 2020; CC BY 4.0.
  - >-
    other-marine-life: Wikimedia Commons photographers, each with their licence in photo-credits.csv.
