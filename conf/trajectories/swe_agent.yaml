# The runs from which distil draws its cases of decision equivalence.
schema: 1
credit: >-
  SWE-agent with GPT-4o on SWE-bench Lite (Yang et al., 2024), from the SWE-bench submissions. The selection and
  its hashes are those of distil 1.58.0 (github.com/dshakes/distil, Apache-2.0), and we have not checked them.
files:
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/astropy__astropy-14365.traj
    sha256: "cafbba88b38a48dd733a179de467b2a62ac7ef747f8384ee59d352fa39b2576f"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/astropy__astropy-14995.traj
    sha256: "537390462ba7483fc2dfd6734a633d3a7e3c7491f1a79e8ae7232ea7ed76c649"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/astropy__astropy-6938.traj
    sha256: "83ea937143d76f093adb34cc893614fbdfcfbf2620c21a1bcbe3aa8b31d56e72"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/astropy__astropy-7746.traj
    sha256: "746e0391edf844f7193c01dd5d74df06ccbf6534bcde7aecf9e24b800fdf47bf"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11049.traj
    sha256: "670f8ec558f427ca7e54cccd30d4ad41cedd1fa42c6d3bfc8751369668aefe8a"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11283.traj
    sha256: "41793f2916483c9bc1e81bcf92a70ecd3ae03583eb1ca1964d59332d1c0daf8d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11583.traj
    sha256: "af4b2fd150a4cb386f9b76547dbf397162735ea578eed85a8c68446a371034c7"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11815.traj
    sha256: "b871b179cc595f725ec1833634207aae9fdc91da0ba3ea1613040b04dc8e1351"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11848.traj
    sha256: "2b57392cb83c3c24b94c88db67829418c2bdfa2b25ccced3e40891c843d2324b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11910.traj
    sha256: "76e29fd2f667001207d192db4e6a9d8999b781094a147c05bbb51c731b0d3bd0"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-11999.traj
    sha256: "6f67f8f831a69ed3d3b9225209b22b04bf596e98af5b1cf4c8759a4f01679e9d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12125.traj
    sha256: "bae00d83aac1078b43ad8f3a809b843363e40611a7ad14605ce6cef7f539061e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12284.traj
    sha256: "79d174ea3df6590b954796f2bdbd7ef3c62c01aa4580501f3e2d74bd4f65b712"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12286.traj
    sha256: "10a384e3599c616a81d4015a61d74ac79b45b06d4b934c1650c955c29ac8a3e0"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12308.traj
    sha256: "9e2bd65526b71d1d832500a30d6d25279658a8e89ad739b83315c0d1693f2a27"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12470.traj
    sha256: "b53eaf554edd145475833b2430ff2a87dfe01758c24836e843f2ff26aea6e369"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12497.traj
    sha256: "fc63ba358e105e4195d42621ee87a021bd9dff082405a89c99189c56f5a57589"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12589.traj
    sha256: "73dfbfd1fe257ba009e52e3b27848ec147d41ed3d359e3746a9909621de874f3"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12747.traj
    sha256: "7ae7a87d49245fc22dc219a21d6cdbe872b49206c70db47ba07482c1abed484d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-12856.traj
    sha256: "48bbe0b8d8ccaca721098594ab89ffb09541efad765bcc75099e6228f1cb3890"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13028.traj
    sha256: "c8b50cf673acd1962da3a384765f15c7128c3695e16f4730630ed1a6d20a5e9c"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13033.traj
    sha256: "33b16bddd1d8cf806fa20625740de3f181e465af2dfbbdf98fd73724fe1a8d2d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13158.traj
    sha256: "d33c15cb477a35ff592031ae4464928625bf0ae6e6c06c015a91f5d9191bda3b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13230.traj
    sha256: "260f77face65a59899cb60b1caf42195f00a1794c893dc2f45b10a24b696348c"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13265.traj
    sha256: "83ae730c970a55e9b1eb13195ace1f4aa76730286692541954bcdddcde729382"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13590.traj
    sha256: "6195bc18fd7361eb10294b4f4ea1d95761dedfa63a35c21c786bcd61451b3215"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13757.traj
    sha256: "13efc820537eb2e0dcc1e01f6948c347f978091846ebdb349621b7d361d94400"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13925.traj
    sha256: "b8ac99a3fd878ccbbf943bfc6ef8e08a0fcf55b1796b1f7fa46d2812896b289e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-13933.traj
    sha256: "e154588d2e75410b49b988e26020ac9c56555350d566e41b979c65f9cdab551f"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-14016.traj
    sha256: "1f48b2848d3a84daaf13b1257803910d61c6640aec3bf5b3c30f7abc76e8275c"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-14017.traj
    sha256: "af25e7054c8f833b255436f9d4a782c420228373fc461e685df1a1f097e8d9ce"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-14608.traj
    sha256: "71ae459323e88cda2b56b5ded83aea891853902732774acff53050b74c83e752"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-14672.traj
    sha256: "33f635262dddcd68d4ba85f2149948f2aa9ef5c2829fd05a1ed120c9e6be7b97"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-14787.traj
    sha256: "9ecb7b4238effb1a7213073957f02388dfca314dc4e34bd38da962dc22db3691"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-15061.traj
    sha256: "e1a26f7a41250d25e1c5ce005fca274a67474ecdd035961fdd214e38064da44d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-15202.traj
    sha256: "372ea831e3502f41af10d0491282dfda7b5d3f2f2e7ed8dc20693d7c0c95bf2e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-15738.traj
    sha256: "4b02eaaf46e560818a6888526a30891d14d06dd5b49156af94e5f89e65061369"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16041.traj
    sha256: "6fa466f41ce2d9f472c8830b5e2f22c3d7b69aa4a2ad3d9d6a29be454746e0e1"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16139.traj
    sha256: "e2b19f51dd8e27b2166e6edc91713d556339dd2356934cb41b5becc44d4bd2e2"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16379.traj
    sha256: "d519d3ad4c128a433d71a304233e9028af4a582110ca45876b04f09276e9ccea"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16400.traj
    sha256: "9b3f474703f9194c3ed3b641a47fc90677d7285fed5330870da1f18d0f20ec97"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16408.traj
    sha256: "0038393b11dd684009d8407350d2f41ebeb251b68a6501fbf6747588525f629b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16527.traj
    sha256: "46497de1b44a49611ea0d821548d8346dc3e004d9e21e19dcddad4bdc04b05b8"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16595.traj
    sha256: "0f0ed6091b94e2313513084762b213c332926e77dc8a82b992c79f5ed6d07ae4"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/django__django-16873.traj
    sha256: "c65bebcf242bda0ecf70b6a25b0c5820fd3bf58a29708ab10cea062bafb0310c"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/mwaskom__seaborn-2848.traj
    sha256: "376341c444d40c0b7fbca0bb5c2f1e320f8054811078208e581bcb93154d28be"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/mwaskom__seaborn-3407.traj
    sha256: "0375f70eb2a1f3d8c75a99ba2da75a0bd672cdf0e623229a072ac95313a58a14"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pallets__flask-4045.traj
    sha256: "3d6549ebb2ee5cb4444e494ce3afcfdc9e8d5b985f4e1362a797295b7d1ac136"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pallets__flask-4992.traj
    sha256: "cc72d0fd77ded5c945325f68ebd329030e622545e4bcb33221c54080dd2fa85e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/psf__requests-1963.traj
    sha256: "5a3867a41dd14084724a8f5d3614a836697153461918bb2e8ba768f9c1f07b18"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/psf__requests-3362.traj
    sha256: "09f394851430410b4d0220ccba5b5e5935137378b9e4761aa0d003f3c70e72f5"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/psf__requests-863.traj
    sha256: "ea644fc7caccec942fd9593d0d56960a40be9f8eff98babf230be28f40346094"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pydata__xarray-4248.traj
    sha256: "d0a01b11a61d2ef7768fa4544080fc80c3b4bbcbd2ba1cd3d5811e5a795fa77a"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pylint-dev__pylint-5859.traj
    sha256: "89ce830be68a043b317d28b6c0bf35d394ba82204db051fe796025d77a6f4869"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pylint-dev__pylint-6506.traj
    sha256: "3453671081e0afdaccdeee556475fc33a3f244dfb6d2d848b1a5caabccbd3f0b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pylint-dev__pylint-7080.traj
    sha256: "15a25fe27ae0550595aeebe210de067f10aa7f4eccde4866200b6c8acee1aca3"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pylint-dev__pylint-7993.traj
    sha256: "5dfc57b1129af54be515bd14e3dcfb6e85ab3a0dc788361f77055c0c6e1af14e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-5103.traj
    sha256: "1563ca3284f9f6d5c40999ef93e37b58a46d263d74a98877cd2ce459e02da3b4"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-5221.traj
    sha256: "9a62d5bd90ffaab5f37f8c91042fd42fa4c11cffb3863f985dee8c1a86627126"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-5495.traj
    sha256: "36c9230cc678b9fce162ce78814b6c81baa63db148441b1cf16a82f460f6f169"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-7220.traj
    sha256: "02fa0b588905b7418780bc95c7d3dc61d51ee1fafe0292d23704c77c8ce708eb"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-7373.traj
    sha256: "5a12bdf83af4a75f0fb11372daca656db4a39634a9ef07f69f4931aa04f31cc8"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-7490.traj
    sha256: "cd3900b4f139122f1ebbcaee8a562da7ae470bdb4c3d1a72a47c9da183058beb"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-8365.traj
    sha256: "127615c7d87cf9e5adebf5ad1762faa0c6fcf6f235fc9db349a244ea45910eb0"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-8906.traj
    sha256: "7dddbd6f285bf6c023933952acead720078d4f515400033e4dba03093740f07f"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/pytest-dev__pytest-9359.traj
    sha256: "003d758a7f0197985a105986872cbb8fae28f9dbe052d6f0c3bd80a4fc494030"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-10297.traj
    sha256: "102a29c71b7aff5605ac50a87c22ef338f9423665fa845f2aed4711fe0323b07"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-10508.traj
    sha256: "3815212439cbe62ad0598d01409ee3efc9959e3bb2b1a40739497c9e13507726"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-13439.traj
    sha256: "cde3cebaf3ce7e1fa2b64cb474c8ffe5e0662504d0490af7ca4bd5a65e5eb46e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-13497.traj
    sha256: "8ecda4a9841bcf9de17023980bb2994013dea37b5cc75819c8d17200529cd400"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-14092.traj
    sha256: "544df7e931152a6a3b10ba68377fd70f33536756d374edfc6d50c6ba6e42b41e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-14894.traj
    sha256: "9b8e102fba214c359b283a5dd62821aad30f06fc2347eda8f5f42acc3b8c49a9"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-15512.traj
    sha256: "aa3ab3d2803d25f09b032c42762d1e7547af36b2ca19f36c0f9211fa79207fce"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-15535.traj
    sha256: "9942f748eb6724050f1b434966fa2d64ff75f3a0db64a4153e6461126723562c"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-25500.traj
    sha256: "857a83582fc02f87a5fc54cf168bc702d3d2f86b3a6d79e2a5f3b05566c24f3f"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-25638.traj
    sha256: "00d499b9a2cc2ee41cef5ba19df9862506331959895b137b4990edf11e6a82cf"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/scikit-learn__scikit-learn-25747.traj
    sha256: "e0bb70630070ac73b3fd0db11acbe2ac98e6dc33bcb24eeda240460d15f5c5ab"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-11445.traj
    sha256: "1fb8a607cdae4517ec62cbb30b8664dceeace1622624edf345e1394dd8b54a0d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-7738.traj
    sha256: "ae8f878bd730a18327bf813fc8c629a22621d0d6e3ad7760d57e3e33bd15a853"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-8435.traj
    sha256: "2733787b4311f908f9f124a5d978d3b6c02266f87feb374b77505dc96a22be43"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-8474.traj
    sha256: "160536ca4bba0d7adc337319922b57ed757bf5102b236fdd2865dc24677be854"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-8506.traj
    sha256: "f23154dad51f347cd0d6fcdbc3eb1e83f0d53c8221a9cae02be090ac99e2a345"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-8595.traj
    sha256: "b0f4184a9e2479c38adbd76ea995805b6f3edc1652164843dec10efcdc8d3267"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sphinx-doc__sphinx-8801.traj
    sha256: "fcccf33656d61d296d53150e51b02b992cb79fcc224ec7b06b601c70dc472051"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-11897.traj
    sha256: "218354167ea3c07172275d803ca9c56c93942b67fe21fbf8061559a58cae1379"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-12454.traj
    sha256: "235c9bb8952fa1922aa7c62df6cdef4d5fa8afcaa088b9240c7c6ae16b685240"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-12481.traj
    sha256: "4074d942863a0ebd6911f67e69ffb6d6b71bc895b2e8a3fe2f546ef44d47593b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13043.traj
    sha256: "628b23f9b6ba0682b4dac2ed30b326b036c0aab492a90113c60d19446e314399"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13146.traj
    sha256: "f90eec931a4df0908bfafb952a0d3b8246bcd5fe45b5d129f46f4f5abe5c9262"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13437.traj
    sha256: "519e71639217e2149e67724ddb90f29f2615f452ce1463c74a4b2f812a339bce"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13647.traj
    sha256: "41d2a7c7a89282eadd79a750e1b39b36c5f9a4aa16d212332b5638e95c6fbbf9"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13773.traj
    sha256: "c4e7ba2cba0040cadbc0c7e0542589bec74b2f469993fabcefc6401a548b08bf"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-13895.traj
    sha256: "7f3e5df79b6536cbba13fd4095c9158c5e7b5907ecef9b04895b5b0d30685f64"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-14317.traj
    sha256: "85470b4e91e358f4343c9e87ccce6600642b9ff4e0f59c8a2288575eb68d54d7"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-14396.traj
    sha256: "e118427f53a0ef83274e75f102f1d31cc84da9e2a209e455577abaeb6f4b8b61"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-15011.traj
    sha256: "60cab6f1f6f7cbae4dcab8b4c8650918b93242f7fa88f430a7a264a866a29726"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-15345.traj
    sha256: "87896912623fb3c07e5517fbaccb5cb5f9f0b235f07f0b3ddf5f343a734f4a66"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-15346.traj
    sha256: "1318568c481959bd2ffe9736200c3db249d98fb106937adfde1c2aaf50205722"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-15609.traj
    sha256: "4fd27b5ec681922d853b5943eef3fb64787e3b64dccbbad6d5b26adb9db4bd80"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-15678.traj
    sha256: "b03e71787265fada3b2492536c77d0cc3f3f795b06da0bfad8ebd5463aa2f020"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-16106.traj
    sha256: "c29ef9e9de41255ebf781c7de4dd5121ece4928e1c66e5aa7366d8f55d9aa266"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-16503.traj
    sha256: "51c61c292142ec67e155b57f4eaf79a93c0f20940467c892adeeb9040709a400"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-16988.traj
    sha256: "cd6ed796d158ba92b25e692becd6a146490cd7ef005d88c37884123364d913f3"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-17139.traj
    sha256: "abcc721d5adbe3f308bca5b65a16d033920eee8b0668407b0244179b3926fbd8"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-17655.traj
    sha256: "4932b92e96ffe6f09f79ead2b07edee4262e57e10867bc8f5848a2413a1f8014"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-18087.traj
    sha256: "6586bd163a79b0ad7695c87c804a9e382ea273847e1aa873bac0964990fdd636"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-18532.traj
    sha256: "4af989b98fc8e7bddbaadfac884ac6addad7b27300a6b46b79bcf52e0946fb5e"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-18698.traj
    sha256: "e7724fe67d5774167b4a4b190ee4059e03f8ade337575dce55b1654134c902d5"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-19007.traj
    sha256: "06be0250cb71a2e266230bd9c595ca723d4045240107cda184aaef1e3ebcf7f4"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-19254.traj
    sha256: "399896e6217d7887580ece20f1a9c845b622b6ed144083b54078d71442f78aaa"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-19487.traj
    sha256: "71eb584fceaf320c99bc0ed9cf9bdb0c7a0db23cc6de847b44b7d8feda63cec0"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-20154.traj
    sha256: "c087b3ed63c975dbfd1442b8d950b0829ea376ef73afd7e3e5be73ddf31e6faa"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-20322.traj
    sha256: "fa973f4732d1e6b6d2a316f47cce408371cfd4acb16e3c0f59b7a43512d3806b"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-20639.traj
    sha256: "9d14a551605b7c447b12294cb72d022afff03b9b9fa19d28bcc16e74a3ca4f96"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-21055.traj
    sha256: "ed5744278c04b28b27bef61a4b2f935c530fbcd7e0139c3083f90bfd990d9a0a"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-21614.traj
    sha256: "cf30faf0aac836063dad34ac7a08c6a9c4e214d4c2f9f08ebf27cc6c669c5c15"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-21627.traj
    sha256: "bd40c76e0b0fb09b989ee1f5c42f24dd8ad04efe1180984526b35008babda063"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-21847.traj
    sha256: "9edc46db588f3f82de83bb641988d6e3be00c3c8961598475d1a679d1bf43d48"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-22714.traj
    sha256: "8a08c5ad139bb58212149fe2fc511feac7cc3d75ef41c30ae99aa9602dbdba6d"
  - url: https://swe-bench-submissions.s3.amazonaws.com/lite/20240728_sweagent_gpt4o/trajs/sympy__sympy-24066.traj
    sha256: "598ea28b0c16d1692173e6343a277ddeb5a6deb59283ac4e5911097f28e08ad6"
